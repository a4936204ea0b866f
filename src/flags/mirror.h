// Keeps Abseil's list of flags in step with the options.

#ifndef KNOBS_SRC_FLAGS_MIRROR_H_
#define KNOBS_SRC_FLAGS_MIRROR_H_

#include "absl/status/status.h"
#include "knobs/version.h"

namespace knobs::internal {

// Makes each option an Abseil flag, now and whenever another is registered.
absl::Status StartMirroring();

}  // namespace knobs::internal

#endif  // KNOBS_SRC_FLAGS_MIRROR_H_
