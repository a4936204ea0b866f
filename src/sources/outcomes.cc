#include "sources/outcomes.h"

#include <algorithm>
#include <string>

#include "value/format.h"

KNOBS_INTERNAL_BEGIN

static std::string TextOfLayer(const Layer& layer) {
  if (!layer.error.ok()) return std::string(kErrorText);
  return PublicText(layer.entry.domain(), layer.value);
}

absl::StatusOr<Outcome> CommitWithOutcome(Proposal& proposal,
                                          const IgnoredKeys& ignored,
                                          std::string_view actor) {
  Outcome outcome;
  outcome.ignored = ignored.Finish();
  const absl::StatusOr<Committed> committed = proposal.CommitWhileRunning();
  if (!committed.ok()) return committed.status();
  for (const auto& [entry, before, after] : committed->transitions) {
    if (before->error == after->error && SameValue(before->value, after->value))
      continue;
    outcome.changed.push_back({entry->name, TextOfLayer(*before),
                               TextOfLayer(*after), after->origin.ToString(),
                               std::string(actor)});
  }
  for (const Entry* entry : committed->held_back)
    outcome.needs_restart.push_back(entry->name);
  std::sort(outcome.changed.begin(), outcome.changed.end(),
            [](const Change& a, const Change& b) { return a.name < b.name; });
  std::sort(outcome.needs_restart.begin(), outcome.needs_restart.end());
  return outcome;
}

KNOBS_INTERNAL_END
