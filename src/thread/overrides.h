// Admitting overrides, and listing this thread's.

#ifndef KNOBS_SRC_THREAD_OVERRIDES_H_
#define KNOBS_SRC_THREAD_OVERRIDES_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/internal/thread_state.h"
#include "registry/entry.h"
#include "value/domain.h"

namespace knobs::internal {

// Checks an override's value and, if it passes, sends the option's readers on
// every thread through their tables.
absl::StatusOr<BoxPtr> AdmitOverride(Entry& entry, Input input, CallSite site);

// For the slot of a guard.
std::string_view NameInSlot(uint32_t slot);

// The overrides in `slot` that no scope hides, newest first.
std::vector<const Overlay*> VisibleOverrides(uint32_t slot);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_THREAD_OVERRIDES_H_
