// Keeps Abseil's list of flags in step with the options.

#pragma once

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Makes each option an Abseil flag, now and whenever another is registered.
absl::Status StartMirroring();

KNOBS_INTERNAL_END
