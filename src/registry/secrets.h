// Keeps secrets out of the errors that the user's checks and rules return.

#pragma once

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/domain.h"

KNOBS_INTERNAL_BEGIN

using ValuesUnderTest = std::vector<std::pair<const Domain*, const Value*>>;

// Makes the error's message printable, and replaces the text of each secret in
// it: those in force on this thread, and those among `values`.
absl::Status HideSecrets(const absl::Status& error,
                         const ValuesUnderTest& values);

KNOBS_INTERNAL_END
