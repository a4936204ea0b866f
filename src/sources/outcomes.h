// Commits a reload or a provider's values, and says what that changed.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "knobs/outcome.h"
#include "registry/proposal.h"
#include "sources/ignored_keys.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<Outcome> CommitWithOutcome(Proposal& proposal,
                                          const IgnoredKeys& ignored,
                                          std::string_view actor = {});

KNOBS_INTERNAL_END
