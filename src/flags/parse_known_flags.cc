// Takes knobs' flags from a command line that another parser shares.

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "base/platform.h"
#include "base/warnings.h"
#include "core/lookup.h"
#include "core/start_up.h"
#include "flags/flagfile.h"
#include "flags/given_flags.h"
#include "flags/taken_lines.h"
#include "flags/unknown_flags.h"
#include "knobs/flags.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Abseil's parser would set an adopted flag from its flagfile line again, and
// knobs could not stop it. So an argument that replaces such a line is left for
// that parser too.
std::vector<std::string> Rest(absl::Span<const char* const> argv,
                              const std::vector<Token>& tokens) {
  std::vector<const char*> left(argv.begin(), argv.end());
  std::set<std::string_view> adopted_in_files;
  for (const Token& token : tokens) {
    if (!GivesValue(token)) continue;
    if (!token.place.empty()) {
      if (FindAdopted(token.name) != nullptr)
        adopted_in_files.insert(token.name);
    } else if (adopted_in_files.count(token.name) == 0) {
      std::fill_n(left.begin() + (token.argument - argv.data()), token.count,
                  nullptr);
    }
  }
  EraseIf(left, std::logical_not<>());
  return {left.begin(), left.end()};
}

// Returns the lines that a later parse must not take again.
std::vector<const Token*> LinesToRemember(const std::vector<Token>& tokens) {
  std::vector<const Token*> lines;
  for (const Token& token : tokens) {
    if (GivesValue(token) && !token.place.empty() &&
        FindAdopted(token.name) == nullptr)
      lines.push_back(&token);
  }
  return lines;
}

absl::StatusOr<std::vector<std::string>> ParseSharedLine(
    absl::Span<const char* const> argv) {
  const CommandLine line(argv.subspan(argv.empty() ? 0 : 1), Line::kShared);
  WarnOfUnknownFlags(line.tokens());
  for (const Token& token : line.tokens()) {
    if (!token.place.empty()) continue;
    if (token.is == Token::Is::kFlagAfterFalseDash)
      WarnUnlessOk(FalseDashError(token));
    if (token.miswritten) WarnUnlessOk(token.error);
  }

  const TakenLines taken(argv);
  InitializeAll();
  std::vector<Report> reports;
  const auto propose = [&](Proposal& proposal) {
    GivenFlags given(proposal, kFromFlag);
    if (!argv.empty()) given.program = argv[0];
    proposal.Reserve(line.tokens().size());
    proposal.Fail(line.status());
    for (const Token& token : line.tokens()) {
      if (GivesValue(token) || (token.miswritten && !token.place.empty()))
        proposal.Fail(AtPlace(token.place, token.error));
      if (GivesValue(token) && token.error.ok() && !taken.Has(token))
        given.Add(token.name, token.text, token.place);
    }
    reports = given.Finish();
  };
  const absl::Status status = CommitAtStartUp(propose, HiddenByFlag::kWarning);
  if (!status.ok()) return status;

  // The flags have taken effect, and an error must mean that nothing changed.
  WarnUnlessOk(PrintReports(reports));
  std::vector<std::string> rest = Rest(argv, line.tokens());
  if (absl::c_none_of(line.tokens(), &GivesValue)) return rest;
  // Arguments from which nothing was taken cannot be told from what is
  // returned.
  const bool is_distinct = rest.size() < argv.size() || !taken.empty();
  RememberTakenLines(is_distinct ? LinesToRemember(line.tokens())
                                 : std::vector<const Token*>(),
                     rest);
  return rest;
}

}  // namespace
KNOBS_INTERNAL_END

absl::StatusOr<std::vector<std::string>> knobs::ParseKnownFlags(
    int argc, const char* const* argv) {
  return internal::ParseSharedLine(
      {argv, static_cast<size_t>(std::max(argc, 0))});
}
