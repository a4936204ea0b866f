// What the start-up calls check, besides their own flags.

#pragma once

#include <cstdint>

#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// What a bad variable is while a flag hides it.
enum class HiddenByFlag : uint8_t { kWarning, kError };

// Makes the first reading of every plain option whose variable is not set, in
// one walk over the environment. CommitAtStartUp does this too, but a parser
// that does it first saves a lookup for each of its flags.
void ReadPlainOptions() ABSL_LOCKS_EXCLUDED(registry_mutex);

// Commits `proposal`, but fails on every bad variable, even a hidden one, and
// on every default that is an error and that no other layer hides. This also
// warns of variables that are one slip from an option's or that an adopted flag
// shares, and of defaults that do not follow a flag or file.
absl::Status CommitAtStartUp(Proposal& proposal, HiddenByFlag hidden);

KNOBS_INTERNAL_END
