#include "sources/outcomes.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "value/format.h"

KNOBS_INTERNAL_BEGIN

static std::string TextOfLayer(const Layer& layer) {
  if (!layer.error.ok()) return std::string(kErrorText);
  return PublicText(layer.entry.domain(), layer.value);
}

Outcome OutcomeOf(const Committed& commit) {
  Outcome outcome;
  for (const auto& [entry, before, after] : commit.transitions) {
    if (SameValueAndError(*before, *after)) continue;
    outcome.changed.push_back({std::string(entry->name), TextOfLayer(*before),
                               TextOfLayer(*after), after->origin.ToString(),
                               commit.actor});
  }
  for (const Entry* entry : commit.held_back)
    outcome.needs_restart.emplace_back(entry->name);
  std::sort(outcome.changed.begin(), outcome.changed.end(),
            [](const Change& a, const Change& b) { return a.name < b.name; });
  std::sort(outcome.needs_restart.begin(), outcome.needs_restart.end());
  return outcome;
}

absl::StatusOr<Outcome> CommitWithOutcome(Proposal& proposal,
                                          const IgnoredKeys& ignored) {
  std::vector<std::string> skipped = ignored.Finish();
  const absl::StatusOr<Committed> commit = proposal.CommitWhileRunning();
  if (!commit.ok()) return commit.status();
  Outcome outcome = OutcomeOf(*commit);
  outcome.ignored = std::move(skipped);
  return outcome;
}

KNOBS_INTERNAL_END
