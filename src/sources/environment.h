// The environment as a source of values.

#pragma once

#include <cstdint>

#include "absl/types/span.h"
#include "base/variables.h"
#include "knobs/env_policy.h"
#include "registry/proposal.h"
#include "sources/secret_files.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN

// Returns a layer for the first of the option's variables that is set, or else
// for its secret file, or else null.
LayerPtr ReadVariable(Entry& entry, const State& state, Variables& variables,
                      UserCheck check = UserCheck::kRun);

// Proposes a new reading of the secret file that `old` came from. Both must
// outlive the commit, and ReviewComputedDefinitions must follow it.
void ProposeSecretFile(const LayerPtr& old, const SecretFile& file,
                       Proposal& proposal);

// Returns a layer that stands for `error`.
LayerPtr ErrorLayer(Entry& entry, Origin origin, absl::Status error);

enum class Reload : uint8_t {
  // Rules are checked, and no bad variable may win. Defaults go on seeing the
  // first reading, unless that was of a bad variable.
  kWhileRunning,

  // For ScopedEnv. The new reading takes the place of the first.
  kAsAtStartUp,
};

// Reads these options' variables again, in one commit.
absl::Status ReloadEnvironment(absl::Span<Entry* const> entries, Reload reload);

// This evaluates no default, so none can read a variable of the old policy.
absl::Status ChangeEnvPolicy(EnvPolicy policy);

KNOBS_INTERNAL_END
