// The table behind `this_thread`, freed when the thread exits.

#ifndef KNOBS_SRC_THREAD_STORAGE_H_
#define KNOBS_SRC_THREAD_STORAGE_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

#include "knobs/internal/thread_state.h"
#include "registry/entry.h"

namespace knobs::internal {

template <typename T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{kCacheLine};

  T* allocate(size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kAlignment));
  }
  void deallocate(T* block, size_t /*count*/) {
    ::operator delete(static_cast<void*>(block), kAlignment);
  }
  bool operator==(const LineAllocator&) const = default;
};

struct Marked {
  Entry* entry;
  BoxPtr box;
  BoxPtr hashed{};  // The value in this thread's last fingerprint.
};

struct ThreadStorage {
  std::vector<Shortcut, LineAllocator<Shortcut>> shortcuts;
  std::vector<Slot, LineAllocator<Slot>> slots;

  // The fingerprint's options in name order, with their process-wide values as
  // of `marked_as_of`.
  std::vector<Marked> marked;
  uint64_t marked_as_of = 0;
};

ThreadStorage& GetThreadStorage();
ABSL_ATTRIBUTE_NOINLINE void GrowTables(uint32_t index);

// This thread's slot, after growing the table to reach it.
inline Slot& ReachSlot(uint32_t index) {
  if (ABSL_PREDICT_FALSE(index >= this_thread.slot_count)) GrowTables(index);
  return this_thread.slots[index];
}

// Holds until this thread's overrides of the option may have changed.
inline void SetShortcut(uint32_t slot, const void* shortcut) {
  uint32_t& found_before = ReachSlot(slot).found_before;
  this_thread.shortcuts[slot] = const_cast<Shortcut>(shortcut);
  if (found_before == kNotReady)
    found_before = std::exchange(this_thread.last_found, slot);
}

// This thread's newest guard in `slot`, even if a scope hides it, or null.
inline const Guard* NewestGuard(uint32_t slot) {
  return slot < this_thread.slot_count ? this_thread.slots[slot].guard
                                       : nullptr;
}

// The override that this thread sees in `slot`, or null.
inline const Overlay* FindOverride(uint32_t slot) {
  const Guard* guard = NewestGuard(slot);
  const Scope* scope = this_thread.scope;
  if (scope == nullptr || (guard != nullptr && guard->epoch >= scope->epoch)) {
    return guard;
  }
  return slot < scope->table.size() ? scope->table[slot] : nullptr;
}

}  // namespace knobs::internal

#endif  // KNOBS_SRC_THREAD_STORAGE_H_
