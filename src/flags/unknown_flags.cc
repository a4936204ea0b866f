#include "flags/unknown_flags.h"

#include "absl/strings/str_split.h"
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

// True if --undefok lets this flag pass.
bool IsExcused(std::string_view flag, const std::vector<Token>& tokens) {
  for (const Token& token : tokens) {
    if (token.name != "undefok") continue;
    for (const auto name : absl::StrSplit(ToAbsl(token.text), ',')) {
      if (flag == ToStd(name) || flag == Cat("no", name)) return true;
    }
  }
  return false;
}

}  // namespace

// Abseil reports an unknown flag too, but an old Abseil suggests nothing, and
// none shows a character that only looks like ASCII.
void WarnOfUnknownFlags(const std::vector<Token>& tokens, bool shared) {
  std::vector<std::string> names;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kUnknownFlag || IsReservedName(token.name) ||
        (!shared && IsExcused(token.name, tokens))) {
      continue;
    }
    if (names.empty()) names = FlagNames();
    const std::string given = WithPlainDashes(token.name);
    std::vector<std::string_view> candidates;
    for (const std::string& name : names) {
      if (!shared || LooksLikeTypo(given, name)) candidates.emplace_back(name);
    }
    const std::string hint = DidYouMean(given, candidates, "--");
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
