// The user's own stores as sources of values.

#pragma once

#include "absl/status/statusor.h"
#include "knobs/outcome.h"
#include "knobs/provided.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<Outcome> CommitProvided(const Provided& provided);

KNOBS_INTERNAL_END
