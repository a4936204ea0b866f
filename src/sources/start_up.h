// What the start-up calls check, besides their own flags.

#pragma once

#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// Commits `proposal`, but fails on every bad variable, even a hidden one, and
// on every default that is an error and that no other layer hides. This also
// warns of variables that are one slip from an option's, and of defaults that
// do not follow a flag or file.
absl::Status CommitAtStartUp(Proposal& proposal);

KNOBS_INTERNAL_END
