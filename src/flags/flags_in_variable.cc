// Takes knobs' flags from one environment variable.

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/platform.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/naming.h"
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

// A word that is no flag may be a part of a secret, so only its position is
// given.
absl::Status CheckTokens(const CommandLine& line,
                         const std::vector<const char*>& words) {
  Errors errors;
  errors.Add(line.status());
  errors.Add(CheckUnknownFlags(line.tokens(), Line::kInVariable,
                               [](const Token& /*token*/) { return false; }));
  size_t taken = 0;
  for (const Token& token : line.tokens()) {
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

absl::Status ParseVariableLine(const std::string& variable) {
  if (variable.empty()) return InvalidArgument("the variable's name is empty");
  absl::Status status = CheckVariableName(variable);
  if (!status.ok()) return status;
  const Origin origin = {kFromFlagsInVariable, variable};
  const auto words = SplitWords(GetVariable(variable).value_or(""));
  if (!words.ok()) return About(origin.ToString(), words.status());
  std::vector<const char*> arguments;
  for (const std::string& word : *words) arguments.push_back(word.c_str());
  const CommandLine line(arguments, Line::kInVariable);
  status = CheckTokens(line, arguments);
  if (!status.ok()) return About(origin.ToString(), status);

  std::vector<Report> reports;
  status = Commit([&](Proposal& proposal) {
    proposal.Update(origin, SourceUpdate::Action::kReplace).keeps_place = false;
    GivenFlags given(proposal, kFromFlagsInVariable);
    given.variable = variable;
    given.program = ProgramName();
    for (const Token& token : line.tokens()) {
      if (!NamesMoreFlags(token))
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
  return internal::ParseVariableLine(std::string(variable));
}
