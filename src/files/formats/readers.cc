#include "files/formats/readers.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 8> kFormats = {{
    {"json", Format::kJson},
    {"yaml", Format::kYaml},
    {"yml", Format::kYaml},
    {"toml", Format::kToml},
    {"ini", Format::kIni},
    {"env", Format::kEnv},
    {"flags", Format::kFlags},
    {"gflags", Format::kFlags},
}};

// Removes a line with its ending, which is `end` and any CR before that.
std::string_view TakeLine(std::string_view& text, char end) {
  const std::string_view line = text.substr(0, text.find(end));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line.substr(0, line.find_last_not_of('\r') + 1);
}

}  // namespace

std::optional<Format> FormatNamed(std::string_view name) {
  for (const auto& [extension, format] : kFormats) {
    if (SameIgnoringCase(name, extension)) return format;
  }
  return std::nullopt;
}

std::string FormatNames() {
  std::vector<std::string_view> names;
  for (const auto& [extension, format] : kFormats) {
    if (names.size() == static_cast<size_t>(format)) names.push_back(extension);
  }
  return Join(names, ", ");
}

std::optional<Format> FormatOfFile(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  if (const auto format = FormatNamed(name.substr(dot + 1))) return format;
  if (StartsWith(Lower(name), ".env.")) return Format::kEnv;
  return std::nullopt;
}

size_t ReadFlagfileLines(
    std::string_view text,
    absl::FunctionRef<bool(std::string_view line, size_t number)> take) {
  const char end = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line =
        ToStd(absl::StripLeadingAsciiWhitespace(ToAbsl(TakeLine(text, end))));
    if (line.find('\r') != std::string_view::npos) return number;
    if (!line.empty() && line[0] != '#' && !take(line, number)) break;
  }
  return 0;
}

bool IsWindowsPath(std::string_view text) {
  const bool has_drive =
      text.find(":\\") == 1 &&
      absl::ascii_isalpha(static_cast<unsigned char>(text[0]));
  if (!has_drive && !StartsWith(text, R"(\\)")) return false;
  const size_t root = text.find('\\', 2);
  return root != std::string_view::npos &&
         !StartsWith(text.substr(root), R"(\\)");
}

KNOBS_INTERNAL_END
