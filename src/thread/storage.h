// The memory behind `this_thread`, freed when the thread exits.

#ifndef KNOBS_SRC_THREAD_STORAGE_H_
#define KNOBS_SRC_THREAD_STORAGE_H_

#include <cstdint>
#include <vector>

#include "knobs/internal/thread_state.h"
#include "registry/entry.h"

namespace knobs::internal {

struct Marked {
  Entry* entry;
  BoxPtr box;
};

struct ThreadStorage {
  std::vector<Slot> slots;

  // The fingerprint's options in name order, with their process-wide values as
  // of `marked_as_of`.
  std::vector<Marked> marked;
  uint64_t marked_as_of = 0;
};

ThreadStorage& GetThreadStorage();

// This thread's slot, after growing the table to reach it.
Slot& ReachSlot(uint32_t index);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_THREAD_STORAGE_H_
