// What the start-up calls check, besides their own flags.

#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/proposal.h"

KNOBS_INTERNAL_BEGIN

// Evaluates and initializes every option, with one walk over the environment.
void InitializeAll();

// What a bad variable is while a flag hides it.
enum class HiddenByFlag : uint8_t { kWarning, kError };

// Commits what `propose` proposes. It fails on every bad value, even a hidden
// variable, and on each required option that has no value. This also warns of
// variables that are one typo from an option's, or that an adopted flag shares.
// Call InitializeAll first.
absl::Status CommitAtStartUp(absl::FunctionRef<void(Proposal&)> propose,
                             HiddenByFlag hidden);

KNOBS_INTERNAL_END
