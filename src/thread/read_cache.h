// What a thread keeps so that its next read is fast: the tables behind
// its ThreadState, its leases, its derived values and its recent fingerprints.
// The thread's exit frees them.

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "knobs/internal/read.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// What one thread remembers so that it seldom has to hash for Fingerprint.
struct FingerprintCache {
  struct Marked {
    LayerPtr global;    // The option's process-wide value.
    std::string bytes;  // What is hashed for the option with that value.
  };
  struct Result {
    uint64_t key;                    // A hash of `overrides`.
    std::vector<Reading> overrides;  // Of marked options, newest first.
    uint64_t fingerprint;
  };

  uint64_t version = 0;         // The fingerprint_version that the rest is for.
  std::vector<Marked> options;  // In name order.
  std::vector<Entry*> derived;  // Those of them that follow overrides.
  std::vector<Result> recent;
};
FingerprintCache& GetFingerprintCache();

// What one thread remembers of a derived option, so that a read under the same
// overrides needs no lock and no evaluation.
struct DerivedCache {
  uint64_t version = 0;  // The values_version that the rest is for.
  State process_wide;
  DerivationPtr own;     // For this thread's last overrides, if they matter.
  LayerPtr own_default;  // Its default, after the user's check.
};
DerivedCache& GetDerivedCache(const Entry& entry);

// Returns this thread's SlotCache, after growing the tables to reach it.
inline SlotCache& ReachSlot(uint32_t slot) {
  const ThreadState& thread = ThisThread();
  if (ABSL_PREDICT_FALSE(!TablesReach(thread, slot))) GrowTables(slot);
  return thread.slots[slot];
}

// Returns one of `slot.reusable` that no guard, view, context or other thread
// still has, or null.
Layer* IdleLayer(const SlotCache& slot);

// Adds a layer to `slot.reusable`, which may drop the oldest.
void KeepForReuse(SlotCache& slot, std::shared_ptr<Layer> layer);

// The cached pointer lasts until this thread's overrides of the option may
// change. This is async-signal-safe, and so does nothing if the tables are too
// small.
inline void CachePointer(uint32_t slot, const void* pointer) {
  ThreadState& thread = ThisThread();
  if (slot >= thread.slot_count() || thread.editing) return;
  thread.BeginEdit();
  thread.pointers[slot] = const_cast<CachedPointer>(pointer);
  uint32_t& next = thread.slots[slot].next_cached;
  if (ABSL_PREDICT_TRUE(next == kNoSlot))
    next = std::exchange(thread.first_cached, slot);
  thread.EndEdit();
}

// Adds a view to this thread's lease on a value, and returns the lease. The
// value is the one at `watched`, or `layer` if `watched` is null. With
// `may_cache`, later views go straight to the lease.
Lease& OpenLease(Entry& entry, const Word* watched, LayerPtr layer,
                 bool may_cache);

KNOBS_INTERNAL_END
