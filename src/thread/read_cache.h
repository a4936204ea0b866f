// What a thread keeps so that its next read is fast: the tables behind
// `this_thread`, its leases and its last fingerprint. The thread's exit frees
// them.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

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

// Returns this thread's SlotCache, after growing the tables to reach it.
inline SlotCache& ReachSlot(uint32_t slot) {
  if (ABSL_PREDICT_FALSE(!TablesReach(slot))) GrowTables(slot);
  return this_thread.slots[slot];
}

// The shortcut lasts until this thread's overrides of the option may change.
// This is async-signal-safe, and so does nothing if the tables are too small.
inline void SetShortcut(uint32_t slot, const void* shortcut) {
  ThreadState& thread = this_thread;
  if (slot >= thread.slot_count || thread.editing) return;
  thread.BeginEdit();
  thread.shortcuts[slot] = const_cast<Shortcut>(shortcut);
  uint32_t& next = thread.slots[slot].next_cached;
  if (ABSL_PREDICT_TRUE(next == kNoSlot))
    next = std::exchange(thread.first_cached, slot);
  thread.EndEdit();
}

// Adds a view to this thread's lease on a value, and returns the lease. The
// value is the one at `watched`, or `layer` if `watched` is null. With
// `set_shortcut`, later views go straight to the lease.
Lease& OpenLease(Entry& entry, const Word* watched, LayerPtr layer,
                 bool set_shortcut);

KNOBS_INTERNAL_END
