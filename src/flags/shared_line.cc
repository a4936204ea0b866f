#include "flags/shared_line.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "base/platform.h"
#include "flags/flagfile.h"
#include "flags/given_flags.h"
#include "flags/unknown_flags.h"
#include "registry/registry.h"
#include "sources/start_up.h"

KNOBS_INTERNAL_BEGIN
namespace {

bool IsTaken(const Token& token) {
  return token.is == Token::Is::kKnownFlag && !NamesMoreFlags(token);
}

std::string LineOf(const Token& token) {
  return Cat(token.place, " ", token.name, "=", token.text);
}

// --flagfile is returned for the next parser, and that may be this one again,
// as after a plugin has loaded. The lines that were taken then must not now
// replace the flags that came after them.
std::set<std::string> LinesTakenAlready(absl::Span<const char* const> argv) {
  const MutexLock lock(registry_mutex);
  const LastKnownParse& last = GetRegistry().last_known_parse;
  return absl::c_equal(last.rest, argv) ? last.lines : std::set<std::string>();
}

bool StillInForce(const Token& token) {
  const Entry* entry = GetRegistry().names.Find(token.name);
  return entry == nullptr ||
         entry->CopyState().layers.Find({kFromFlag}) != nullptr;
}

// Arguments from which nothing was taken cannot be told from what was returned.
void RememberLines(const std::vector<Token>& tokens,
                   const std::vector<std::string>& rest, bool rest_differs) {
  LastKnownParse last;
  for (const Token& token : tokens) {
    if (rest_differs && IsTaken(token) && !token.place.empty())
      last.lines.insert(LineOf(token));
  }
  if (!last.lines.empty()) last.rest = rest;
  const MutexLock lock(registry_mutex);
  GetRegistry().last_known_parse = std::move(last);
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ParseSharedLine(
    absl::Span<const char* const> argv) {
  const CommandLine line(argv.subspan(argv.empty() ? 0 : 1), Line::kShared);
  WarnOfUnknownFlags(line.tokens());
  std::vector<const char*> left(argv.begin(), argv.end());
  for (const Token& token : line.tokens()) {
    if (!token.place.empty()) continue;
    if (token.is == Token::Is::kFlagAfterFalseDash)
      WarnUnlessOk(FalseDashError(token));
    if (token.miswritten) WarnUnlessOk(token.error);
    if (IsTaken(token))
      std::fill_n(left.begin() + (token.argument - argv.data()), token.count,
                  nullptr);
  }

  const std::set<std::string> taken = LinesTakenAlready(argv);
  const auto add = [&](GivenFlags& given) {
    if (!argv.empty()) given.program = argv[0];
    given.proposal.Reserve(line.tokens().size());
    given.proposal.Fail(line.status());
    for (const Token& token : line.tokens()) {
      if (IsTaken(token) || (token.miswritten && !token.place.empty())) {
        given.proposal.Fail(AtPlace(token.place, token.error));
      }
      if (!IsTaken(token) || !token.error.ok()) continue;
      if (!taken.empty() && taken.count(LineOf(token)) != 0 &&
          StillInForce(token))
        continue;
      given.Add(token.name, token.text, token.place);
    }
  };
  const auto reports = CommitFlags(add, [](Proposal& proposal) {
    return CommitAtStartUp(proposal, HiddenByFlag::kWarning);
  });
  if (!reports.ok()) return reports.status();

  // The flags have taken effect, and an error must mean that nothing changed.
  WarnUnlessOk(PrintReports(*reports));
  EraseIf(left, std::logical_not<>());
  std::vector<std::string> rest(left.begin(), left.end());
  RememberLines(line.tokens(), rest,
                rest.size() < argv.size() || !taken.empty());
  return rest;
}

KNOBS_INTERNAL_END
