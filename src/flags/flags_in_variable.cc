// Takes knobs' flags from one environment variable.

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "base/variables.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/naming.h"
#include "files/formats/readers.h"
#include "flags/arguments.h"
#include "flags/bridge/parser.h"
#include "flags/flagfile.h"
#include "flags/given_flags.h"
#include "knobs/flags.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Splits at whitespace outside quotes. Only between double quotes is there an
// escape, for a quote or a backslash.
absl::StatusOr<std::vector<std::string>> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote == 0 &&
        absl::ascii_isspace(static_cast<unsigned char>(text[i]))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const std::string_view pair = text.substr(i, 2);
    if (quote == '"' && (pair == R"(\")" || pair == R"(\\)")) {
      words.back() += text[++i];
    } else if (quote == 0 && StartsWith(text.substr(i), R"("\\)") &&
               IsWindowsPath(text.substr(i + 1))) {
      return InvalidArgument(
          R"(in double quotes, \\ is one backslash; put a Windows path in single quotes)");
    } else if (quote == 0 ? text[i] == '"' || text[i] == '\''
                          : text[i] == quote) {
      quote = quote == 0 ? text[i] : '\0';
    } else {
      words.back() += text[i];
    }
  }
  if (quote != 0) return InvalidArgument("a quote mark is not closed");
  return words;
}

// Text that is no path of a file may be a secret, so the error does not quote
// it.
absl::StatusOr<std::vector<std::string>> WordsOf(const std::string& variable) {
  const std::string text = Variables().Get(variable).value_or("");
  const std::string_view path = Trim(text);
  // Quote marks, or a dash of any kind, begin a flag.
  if (path.empty() || SkipAnyDashes(path) != path || path[0] == '"' ||
      path[0] == '\'')
    return SplitWords(text);
  const absl::StatusOr<std::string> bytes =
      ReadFile(std::string(path), kMaxFileBytes);
  if (!bytes.ok())
    return About("it does not begin with a flag, and as the path of a file",
                 bytes.status());
  const absl::StatusOr<std::string_view> contents = AsBytes(*bytes);
  const absl::Status status =
      contents.ok() ? CheckUtf8(*contents) : contents.status();
  if (!status.ok()) return About("file " + Printable(path), status);
  return SplitWords(*contents);
}

bool HasPrefix(const Token& token, std::string_view prefix) {
  const std::string name = NameOfKey(token.name);
  return StartsWith(name, prefix) || (token.is == Token::Is::kUnknownFlag &&
                                      StartsWith(name, Cat("no", prefix)));
}

// A word that is no flag may be a part of a secret, so only its position is
// given.
absl::Status CheckTokens(const CommandLine& line,
                         const std::vector<const char*>& words,
                         const FlagsInVariableOptions& options) {
  Errors errors;
  errors.Add(line.status());
  errors.Add(CheckUnknownFlags(
      line.tokens(), Line::kInVariable, [&](const Token& token) {
        return options.ignore_unknown || !HasPrefix(token, options.prefix);
      }));
  size_t taken = 0;
  for (const Token& token : line.tokens()) {
    if (HasPrefix(token, options.prefix) || NamesMoreFlags(token))
      errors.Add(AtPlace(token.place, token.error));
    if (token.is == Token::Is::kPositional) {
      errors.Add(InvalidArgument(
          Cat("word ", taken + 1,
              " is not a flag; put quote marks around a value with spaces")));
    }
    if (token.place.empty()) taken += token.count;
  }
  if (taken < words.size())
    errors.Add(InvalidArgument("\"--\" has no use here"));
  return errors.ToStatus();
}

absl::Status ParseVariableLine(const std::string& variable,
                               const FlagsInVariableOptions& options) {
  if (variable.empty()) return InvalidArgument("the variable's name is empty");
  absl::Status status = CheckVariableName(variable);
  if (!status.ok()) return status;
  // With a prefix the variable is shared, so each prefix is a source of its
  // own.
  const Origin origin = {kFromFlagsInVariable,
                         options.prefix.empty()
                             ? variable
                             : Cat(variable, " for ", options.prefix, "*")};
  const auto words = WordsOf(variable);
  if (!words.ok()) return About(origin.ToString(), words.status());
  std::vector<const char*> arguments;
  for (const std::string& word : *words) arguments.push_back(word.c_str());
  const CommandLine line(arguments, Line::kInVariable);
  status = CheckTokens(line, arguments, options);
  if (!status.ok()) return About(origin.ToString(), status);

  std::vector<Report> reports;
  status = Commit([&](Proposal& proposal) {
    proposal.Update(origin, SourceUpdate::Action::kReplace).keeps_place = false;
    GivenFlags given(proposal, kFromFlagsInVariable);
    given.variable = origin.name;
    given.program = ProgramName();
    for (const Token& token : line.tokens()) {
      if (GivesValue(token) && HasPrefix(token, options.prefix))
        given.Add(token.name, token.text, token.place);
    }
    reports = given.Finish();
  });
  if (status.ok()) WarnUnlessOk(PrintReports(reports));
  return status;
}

}  // namespace
KNOBS_INTERNAL_END

absl::Status knobs::ReadFlagsFromVariable(std::string_view variable) {
  return ReadFlagsFromVariableWith(variable, {});
}

absl::Status knobs::ReadFlagsFromVariableWith(
    std::string_view variable, const FlagsInVariableOptions& options) {
  return internal::ParseVariableLine(std::string(variable), options);
}
