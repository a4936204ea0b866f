#include "flags/unknown_flags.h"

#include <set>

#include "absl/strings/str_split.h"
#include "base/platform.h"
#include "base/suggestions.h"
#include "base/typos.h"
#include "flags/abseil_bridge.h"
#include "flags/given_flags.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::vector<std::string> FlagNames() {
  std::vector<std::string> names;
  for (const Entry* entry : AllEntries()) {
    names.push_back(entry->name);
    if (IsBool(entry->type)) names.push_back(Cat("no", entry->name));
  }
  for (const BuiltinFlag& flag : kBuiltinFlags) names.emplace_back(flag.name);
  return names;
}

// Returns the flags that --undefok lets pass.
std::set<std::string> ExcusedFlags(const std::vector<Token>& tokens) {
  std::set<std::string> excused;
  for (const Token& token : tokens) {
    if (token.name != "undefok") continue;
    for (const auto name : absl::StrSplit(ToAbsl(token.text), ',')) {
      excused.insert({std::string(name), Cat("no", name)});
    }
  }
  return excused;
}

}  // namespace

// Abseil reports an unknown flag too, but an old Abseil suggests nothing, and
// none shows a character that only looks like ASCII.
void WarnOfUnknownFlags(const std::vector<Token>& tokens, bool shared) {
  // An unshared command line fails anyway, and each hint for it takes a search.
  constexpr size_t kMostUnshared = 100;
  const std::set<std::string> excused =
      shared ? std::set<std::string>() : ExcusedFlags(tokens);
  std::vector<const Token*> unknown;
  std::vector<std::string> given;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kUnknownFlag || IsReservedName(token.name) ||
        excused.count(std::string(token.name)) != 0) {
      continue;
    }
    // If the name is known, what follows it is wrong.
    if (KnobsFlagArity(token.name) != FlagArity::kNotAFlag) {
      if (shared) WarnUnlessOk(token.error);
    } else if (shared || unknown.size() < kMostUnshared) {
      unknown.push_back(&token);
      given.push_back(WithPlainDashes(token.name));
    }
  }
  if (unknown.empty()) return;

  const std::vector<std::string> names = FlagNames();
  const std::vector<std::string_view> known(names.begin(), names.end());
  std::vector<std::vector<std::string_view>> near(unknown.size());
  FindTypos({given.begin(), given.end()}, known,
            [&](size_t i, std::string_view name) {
              if (near[i].empty() || near[i].back() != name)
                near[i].push_back(name);
            });
  for (size_t i = 0; i < unknown.size(); ++i) {
    const Token& token = *unknown[i];
    const std::string hint =
        DidYouMean(given[i], shared ? near[i] : known, "--");
    const bool is_plain = QuoteName(token.name) == Cat("\"", token.name, "\"");
    if (hint.empty() && (shared || is_plain)) continue;
    // On a shared command line, the flag may be one of the program's
    // ABSL_FLAGs.
    if (AbseilFlagArity(token.name) == FlagArity::kNotAFlag) {
      Warn(Cat("no option has the flag ", QuoteName(token.written), hint));
    }
  }
}

std::string FalseDashMessage(const Token& token) {
  return Cat(QuoteName(token.written),
             " starts with a typographic dash; did you mean --", token.name,
             "?");
}

KNOBS_INTERNAL_END
