// Tells the user what a commit changed.

#pragma once

#include "absl/status/statusor.h"
#include "knobs/outcome.h"
#include "registry/proposal.h"
#include "sources/ignored_keys.h"

KNOBS_INTERNAL_BEGIN

Outcome OutcomeOf(const Committed& commit);

// Commits a reload or a provider's values.
absl::StatusOr<Outcome> CommitWithOutcome(Proposal& proposal,
                                          const IgnoredKeys& ignored);

KNOBS_INTERNAL_END
