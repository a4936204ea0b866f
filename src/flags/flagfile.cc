#include "flags/flagfile.h"

#include <cstddef>
#include <filesystem>
#include <string>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "base/file_io.h"
#include "flags/abseil_bridge.h"

KNOBS_INTERNAL_BEGIN
namespace {

// `open` has the flagfiles that lead to this one, outermost first.
void CheckFlagfile(const std::string& path, std::vector<std::string> open,
                   Errors& errors);

void CheckToken(const Token& token, const std::string& place,
                const std::vector<std::string>& open, Errors& errors) {
  if (token.unsafe_for_abseil) {
    errors.Add(place.empty() ? token.error : About(place, token.error));
  }
  if (token.is != Token::Is::kKnownFlag || token.name != "flagfile") return;
  for (const absl::string_view path : absl::StrSplit(ToAbsl(token.text), ',')) {
    CheckFlagfile(std::string(path), open, errors);
  }
}

void CheckFlagfile(const std::string& path, std::vector<std::string> open,
                   Errors& errors) {
  std::error_code ignored;
  if (errors.full() || !std::filesystem::is_regular_file(path, ignored)) return;
  const std::string subject = Cat("flagfile ", Printable(path));
  for (const std::string& outer : open) {
    if (std::filesystem::equivalent(outer, path, ignored)) {
      return errors.Add(InvalidArgument(Cat(subject, " includes itself")));
    }
  }
  open.push_back(path);
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxFileBytes);
  if (!text.ok()) return;

  // Each line is one argument, after a first that stands for the program.
  std::vector<std::string> arguments = {""};
  std::vector<size_t> lines = {0};
  size_t number = 0;
  for (absl::string_view line : absl::StrSplit(*text, '\n')) {
    ++number;
    line = absl::StripLeadingAsciiWhitespace(line);
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == '-') {
      arguments.emplace_back(line);
      lines.push_back(number);
    } else {
      errors.Add(InvalidArgument(
          Cat(subject, ", line ", number,
              ": expected --NAME=VALUE, or # before a comment")));
    }
  }
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const std::string& argument : arguments)
    argv.push_back(argument.c_str());
  for (const Token& token : ScanArguments(argv, &AbseilFlagArity)) {
    CheckToken(token, Cat(subject, ", line ", lines[token.index]), open,
               errors);
  }
}

}  // namespace

absl::Status CheckBeforeAbseil(const std::vector<Token>& tokens) {
  Errors errors;
  for (const Token& token : tokens) CheckToken(token, "", {}, errors);
  return errors.ToStatus();
}

KNOBS_INTERNAL_END
