// The two calls that parse a command line.

#include "knobs/flags.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "flags/abseil_bridge.h"
#include "flags/arguments.h"
#include "flags/given_flags.h"
#include "platform.h"
#include "registry/environment.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "value/nearest.h"
#include "value/text.h"
#include "value/type.h"

namespace knobs {
namespace internal {
namespace {

Takes KnobsFlagTakes(std::string_view text) {
  if (FindBuiltinFlag(text) != nullptr) return Takes::kValue;
  const Name* name = FindName(text);
  if (name == nullptr) return Takes::kNotAFlag;
  return IsBool(*name->entry.load()->type) ? Takes::kNoValue : Takes::kValue;
}

// The flags to suggest for a misspelt one.
std::vector<std::string> FlagNames() {
  std::vector<std::string> names;
  for (const Entry* entry : AllEntries()) {
    names.emplace_back(entry->name);
    if (IsBool(*entry->type)) names.push_back(Cat("no", entry->name));
  }
  for (const BuiltinFlag& flag : kBuiltinFlags) names.emplace_back(flag.name);
  return names;
}

// A flag as written, without its value, which may be a secret.
std::string Written(std::string_view argument) {
  return QuoteName(argument.substr(0, argument.find('=')));
}

std::string FalseDash(std::string_view argument, std::string_view name) {
  return Cat(Written(argument),
             " starts with a typographic dash; did you mean --", name, "?");
}

// Abseil reports unknown flags, but an old one suggests nothing, and none shows
// a look-alike character.
void HintAtUnknownFlags(std::span<char* const> argv,
                        const std::vector<Token>& tokens) {
  std::set<std::string> excused;
  for (const Token& token : tokens) {
    if (token.name != "undefok") continue;
    for (const absl::string_view name :
         absl::StrSplit(ToAbsl(token.text), ',')) {
      excused.insert({std::string(name), Cat("no", name)});
    }
  }
  std::vector<std::string> names;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kUnknownFlag || IsReservedName(token.name) ||
        excused.contains(std::string(token.name))) {
      continue;
    }
    if (names.empty()) names = FlagNames();
    const std::string hint = DidYouMean(WithPlainDashes(token.name),
                                        {names.begin(), names.end()}, "--");
    if (!hint.empty() || QuoteName(token.name) != Cat("\"", token.name, "\"")) {
      Warn(Cat("unknown flag ", Written(argv[token.index]), hint));
    }
  }
}

// On a shared command line an unknown flag is likely another parser's, so only
// a near miss draws a warning.
void WarnOfNearMisses(std::span<const char* const> argv,
                      const std::vector<Token>& tokens) {
  std::vector<std::string> names;
  for (const Token& token : tokens) {
    if (token.is == Token::Is::kFlagAfterFalseDash) {
      Warn(FalseDash(argv[token.index], token.name));
    }
    if (token.is != Token::Is::kUnknownFlag) continue;
    if (names.empty()) names = FlagNames();
    const std::string given = WithPlainDashes(token.name);
    const auto meant =
        std::find_if(names.begin(), names.end(),
                     [&](auto& name) { return LooksLikeTypo(given, name); });
    if (meant != names.end() &&
        AbseilFlagTakes(token.name) == Takes::kNotAFlag) {
      Warn(Cat("no option has the flag ", Written(argv[token.index]),
               "; did you mean --", *meant, "?"));
    }
  }
}

absl::Status FinishStartUp(GivenFlags& given) {
  WarnOfMisspeltVariables();
  return given.proposal.Commit(kAtStartUp);
}

void ExitUnlessOk(const absl::Status& status) {
  if (!status.ok()) ExitWithUsageError(ToStd(status.message()));
}

}  // namespace
}  // namespace internal

using internal::Token;

std::vector<char*> ParseCommandLine(int argc, char** argv) {
  internal::ExitUnlessOk(RegisterAbslFlags());
  const std::span<char*> all(argv, static_cast<size_t>(std::max(argc, 0)));
  const std::vector<Token> tokens =
      internal::ScanArguments(all, &internal::AbseilFlagTakes);
  internal::HintAtUnknownFlags(all, tokens);

  internal::GivenFlags given;
  std::vector<char*> arguments(all.begin(), all.end());
  for (const Token& token : tokens) {
    if (token.is == Token::Is::kFlagAfterFalseDash) {
      given.proposal.Fail(absl::InvalidArgumentError(
          internal::FalseDash(all[token.index], token.name)));
    }
    // Abseil would exit on it before the options' values were checked.
    if (token.name == "only_check_args") arguments[token.index] = nullptr;
  }
  const bool only_check = std::erase(arguments, nullptr) > 0;

  std::vector<char*> positional =
      internal::ParseWithAbseil(std::move(arguments), given);
  internal::ExitUnlessOk(internal::FinishStartUp(given));
  internal::ExitUnlessOk(internal::PrintReports(given.reports));
  if (only_check || !given.reports.empty()) std::exit(0);
  return positional;
}

absl::StatusOr<std::vector<std::string>> ParseKnownFlags(
    int argc, const char* const* argv) {
  const std::span all(argv, static_cast<size_t>(std::max(argc, 0)));
  const std::vector<Token> tokens =
      internal::ScanArguments(all, &internal::KnobsFlagTakes);
  internal::WarnOfNearMisses(all, tokens);

  internal::GivenFlags given;
  std::vector<const char*> rest(all.begin(), all.end());
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kKnownFlag) continue;
    std::fill_n(&rest[token.index], token.count, nullptr);
    given.proposal.Fail(token.fault);
    if (token.fault.ok()) given.Give(token.name, token.text);
  }
  absl::Status status = internal::FinishStartUp(given);
  if (!status.ok()) return status;

  // The flags have taken effect, so an error would no longer mean "unchanged".
  const absl::Status printed = internal::PrintReports(given.reports);
  if (!printed.ok()) internal::Warn(internal::ToStd(printed.message()));
  std::erase(rest, nullptr);
  return std::vector<std::string>(rest.begin(), rest.end());
}

}  // namespace knobs
