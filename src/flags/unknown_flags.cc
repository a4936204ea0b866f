#include "flags/unknown_flags.h"

#include <set>

#include "absl/strings/str_split.h"
#include "base/containers.h"
#include "base/platform.h"
#include "base/suggestions.h"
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
std::set<std::string, std::less<>> ExcusedFlags(
    const std::vector<Token>& tokens) {
  std::set<std::string, std::less<>> excused;
  for (const Token& token : tokens) {
    if (token.name != "undefok") continue;
    for (const absl::string_view name :
         absl::StrSplit(ToAbsl(token.text), ',')) {
      excused.insert({std::string(name), Cat("no", name)});
    }
  }
  return excused;
}

}  // namespace

// Abseil reports an unknown flag too, but an old Abseil suggests nothing, and
// none shows a character that only looks like ASCII.
void WarnOfUnknownFlags(const std::vector<Token>& tokens, bool shared) {
  const auto excused = ExcusedFlags(tokens);
  std::vector<std::string> names;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kUnknownFlag || IsReservedName(token.name) ||
        excused.count(token.name) != 0 ||
        AbseilFlagArity(token.name) != FlagArity::kNotAFlag) {
      continue;
    }
    if (names.empty()) names = FlagNames();
    const std::string given = WithPlainDashes(token.name);
    std::vector<std::string_view> candidates(names.begin(), names.end());
    EraseIf(candidates,
            [&](auto name) { return shared && !LooksLikeTypo(given, name); });
    const std::string hint = DidYouMean(given, candidates, "--");
    const bool is_plain = QuoteName(token.name) == Cat("\"", token.name, "\"");
    if (!hint.empty() || (!shared && !is_plain)) {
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
