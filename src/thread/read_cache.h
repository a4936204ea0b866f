// What a thread keeps so that its next read is fast: the tables behind
// `this_thread`, its leases and its last fingerprint. The thread's exit frees
// them.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/base/attributes.h"
#include "knobs/internal/lease.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// One of the options in this thread's last fingerprint.
struct Fingerprinted {
  LayerPtr global;    // Its process-wide value.
  LayerPtr hashed{};  // The value that was hashed, which may be an override.
};

struct FingerprintCache {
  std::vector<Fingerprinted> options;  // In name order.
  uint64_t version = 0;  // The fingerprint_version of the `global` values.
};
FingerprintCache& GetFingerprintCache();

ABSL_ATTRIBUTE_NOINLINE void GrowTables(uint32_t slot);

// Returns this thread's Slot, after growing the tables to reach it.
inline SlotCache& ReachSlot(uint32_t slot) {
  if (ABSL_PREDICT_FALSE(slot >= this_thread.slot_count)) GrowTables(slot);
  return this_thread.slots[slot];
}

// The shortcut lasts until this thread's overrides of the option may change.
inline void SetShortcut(uint32_t slot, const void* shortcut) {
  uint32_t& next = ReachSlot(slot).next_cached;
  this_thread.shortcuts[slot] = const_cast<Shortcut>(shortcut);
  if (ABSL_PREDICT_TRUE(next == kNoSlot))
    next = std::exchange(this_thread.first_cached, slot);
}

// Adds a view to this thread's lease on a value, and returns the lease. The
// value is the one at `watched`, or `layer` if `watched` is null. With
// `set_shortcut`, later views go straight to the lease.
Lease& OpenLease(Entry& entry, const Word* watched, LayerPtr layer,
                 bool set_shortcut);

KNOBS_INTERNAL_END
