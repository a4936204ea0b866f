// The environment as a source of values.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// Evaluates the option's definition and reads its variable, unless that is
// done. Until this returns, the option's own parser and check read it as if it
// had no variable.
void ReadEnvironmentOnce(Entry& entry);

// Calls ReadEnvironmentOnce, and returns the options' process-wide values at
// one instant.
std::vector<LayerPtr> GlobalWinners(absl::Span<Entry* const> entries);

// Reads these options' variables again, in one commit.
absl::Status ReloadEnvironment(absl::Span<Entry* const> entries,
                               CommitChecks checks);

// Commits `proposal`, but fails on every bad variable, even a hidden one, and
// on every default that its check refuses and no other layer hides. This also
// warns of variables that are one slip from an option's.
absl::Status CommitAtStartUp(Proposal& proposal);

KNOBS_INTERNAL_END
