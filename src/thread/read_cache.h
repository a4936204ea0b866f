// What a thread keeps so that its next read is fast: the tables behind
// `this_thread`, its leases and its recent fingerprints. The thread's exit
// frees them.

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "knobs/internal/lease.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// What one thread remembers so that it seldom has to hash for Fingerprint.
struct FingerprintCache {
  struct Marked {
    LayerPtr global;    // The option's process-wide value.
    std::string bytes;  // What is hashed for the option with that value.
  };
  struct Override {
    Entry* entry;
    Word word;
    LayerPtr layer;  // Keeps a word that is no scalar meaningful.
  };
  struct Result {
    uint64_t key;                     // A hash of `overrides`.
    std::vector<Override> overrides;  // Of marked options, newest first.
    uint64_t fingerprint;
  };

  uint64_t version = 0;         // The fingerprint_version that the rest is for.
  std::vector<Marked> options;  // In name order.
  std::vector<Result> recent;
};
FingerprintCache& GetFingerprintCache();

// Returns this thread's SlotCache, after growing the tables to reach it.
inline SlotCache& ReachSlot(uint32_t slot) {
  if (ABSL_PREDICT_FALSE(!TablesReach(this_thread, slot))) GrowTables(slot);
  return this_thread.slots[slot];
}

// Returns `slot.reusable`, which must be set, or null if a guard, view, context
// or other thread still has that layer.
Layer* IdleLayer(const SlotCache& slot);

// The shortcut lasts until this thread's overrides of the option may change.
// This is async-signal-safe, and so does nothing if the tables are too small.
inline void SetShortcut(uint32_t slot, const void* shortcut) {
  ThreadState& thread = this_thread;
  if (slot >= thread.slot_count() || thread.editing) return;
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
