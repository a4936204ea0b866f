#include "flags/unknown_flags.h"

#include "base/errors.h"
#include "base/platform.h"
#include "base/typos.h"
#include "base/warnings.h"
#include "core/naming.h"
#include "flags/catalog.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::vector<std::string> FlagNames(Listing listing) {
  std::vector<std::string> names;
  for (const ListedFlag& flag : ListFlags(listing)) {
    if (flag.hidden) continue;
    names.emplace_back(flag.name);
    if (flag.is_bool) names.push_back(Cat("no", flag.name));
  }
  return names;
}

}  // namespace

absl::Status CheckUnknownFlags(
    const std::vector<Token>& tokens, Line line,
    const std::function<bool(const Token&)>& excused) {
  Errors errors;
  std::vector<std::string> names;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kUnknownFlag || token.miswritten ||
        excused(token))
      continue;
    if (names.empty())
      names = FlagNames(line == Line::kOwn ? Listing::kEveryFlag
                                           : Listing::kKnobsFlags);
    // Past the limit on errors, a suggestion would be made only to be dropped.
    std::string hint = errors.full()
                           ? ""
                           : DidYouMean(WithPlainDashes(token.name),
                                        {names.begin(), names.end()}, "--");
    if (line != Line::kOwn && ProgramFlag::Find(token.name)) {
      hint = "; it is an ABSL_FLAG, so call AdoptAbslFlags first";
    }
    // The wording is Abseil's, which scripts may look for.
    errors.Add(
        AtPlace(token.place, NotFound(Cat("Unknown command line flag ",
                                          QuoteName(token.name, '\''), hint))));
  }
  return errors.ToStatus();
}

void WarnOfUnknownFlags(const std::vector<Token>& tokens) {
  std::vector<const Token*> unknown;
  std::vector<std::string> given;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kUnknownFlag || IsReservedName(token.name) ||
        token.miswritten)
      continue;
    unknown.push_back(&token);
    given.push_back(WithPlainDashes(token.name));
  }
  if (unknown.empty()) return;

  const std::vector<std::string> names = FlagNames(Listing::kKnobsFlags);
  std::vector<std::vector<std::string_view>> near(unknown.size());
  TypoFinder finder({given.begin(), given.end()});
  for (const std::string_view name : names) {
    finder.Find(name, [&](size_t i) {
      if (near[i].empty() || near[i].back() != name) near[i].push_back(name);
    });
  }
  for (size_t i = 0; i < unknown.size(); ++i) {
    const Token& token = *unknown[i];
    // The flag may be one of the program's ABSL_FLAGs.
    if (near[i].empty() || AbseilFlagArity(token.name) != FlagArity::kNotAFlag)
      continue;
    WarnUnlessOk(AtPlace(
        token.place,
        NotFound(Cat("no option has the flag ", QuoteName(token.written),
                     DidYouMean(given[i], near[i], "--")))));
  }
}

absl::Status FalseDashError(const Token& token) {
  return InvalidArgument(Cat(QuoteName(token.written),
                             " starts with a typographic dash; did you mean --",
                             token.name, "?"));
}

KNOBS_INTERNAL_END
