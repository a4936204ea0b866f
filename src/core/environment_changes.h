// Has options read the environment again.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/environment.h"
#include "core/proposal.h"
#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

// Reads these options' variables again, in one commit.
absl::Status ReloadEnvironment(absl::Span<Entry* const> entries,
                               CommitMode mode);

// Has these options read their variables at their next use, as if for the first
// time. So no check and no frozen value can refuse the result.
void ForgetEnvironment(absl::Span<Entry* const> entries);

// This evaluates no default, so none can read a variable of the old policy.
absl::Status ChangeEnvPolicy(EnvPolicy policy);

// Proposes a new reading of a secret file, for the options that name it. `file`
// must outlive the commit.
void ProposeSecretFile(const SecretFile& file, Proposal& proposal);

KNOBS_INTERNAL_END
