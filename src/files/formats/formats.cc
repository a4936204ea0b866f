#include "files/formats/formats.h"

#include <string>

#include "base/read_file.h"
#include "files/formats/tree_readers.h"

KNOBS_INTERNAL_BEGIN
namespace {

// These two are read into trees, which take many times the file's size. The
// time that toml++ takes also grows with the square of the number of tables.
constexpr size_t kMaxYamlBytes = size_t{4} << 20U;
constexpr size_t kMaxTomlBytes = size_t{1} << 20U;

absl::Status LeftOut(const char* format) {
  return Error(absl::StatusCode::kUnimplemented,
               Cat("this program cannot read ", format,
                   ", because knobs was built without that part; use JSON"));
}

}  // namespace

std::optional<Format> FormatByName(std::string_view name) {
  const std::string lower = Lower(name);
  if (EndsWith(lower, ".json")) return Format::kJson;
  if (EndsWith(lower, ".yaml") || EndsWith(lower, ".yml")) return Format::kYaml;
  if (EndsWith(lower, ".toml")) return Format::kToml;
  if (EndsWith(lower, ".env") || StartsWith(lower, ".env."))
    return Format::kEnv;
  return std::nullopt;
}

absl::StatusOr<std::string_view> TextOfFile(Format format,
                                            std::string_view bytes) {
  absl::StatusOr<std::string_view> text = AsUtf8(bytes);
  if (!text.ok() || !Trim(*text).empty()) return text;
  return InvalidArgument(Cat("it is empty; write ",
                             format == Format::kJson ? "{}" : "a comment",
                             " to set nothing"));
}

absl::Status ReadTree(Format format, std::string_view text, TreeSink& sink) {
  if (format == Format::kYaml) {
    if (text.size() > kMaxYamlBytes) return TooLarge(kMaxYamlBytes);
    if constexpr (KNOBS_WITH_YAML != 0) return ReadYaml(text, sink);
    return LeftOut("YAML");
  }
  if (format == Format::kToml) {
    if (text.size() > kMaxTomlBytes) return TooLarge(kMaxTomlBytes);
    if constexpr (KNOBS_WITH_TOML != 0) return ReadToml(text, sink);
    return LeftOut("TOML");
  }
  return ReadJson(text, sink);
}

KNOBS_INTERNAL_END
