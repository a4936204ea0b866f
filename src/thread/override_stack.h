// Searches this thread's stack of overrides. Guards and scopes push and pop
// themselves, in frames.h.

#pragma once

#include <atomic>
#include <vector>

#include "knobs/internal/frames.h"
#include "knobs/internal/layer_set.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Another thread cannot touch the stack that holds this guard. So it only marks
// the guard as ended, and the stack's thread unlinks it later. Meanwhile
// nothing may cache what the guard gives.
struct MovableGuard : Guard {
  void Release() {
    if (owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  LayerPtr layer;
  std::atomic<bool> ended{false};
  std::atomic<int> owners{2};  // The AnyOverride, and the stack.
};

// Returns null for any other frame.
inline const MovableGuard* AsMovable(const Frame& frame) {
  const bool is_movable = frame.slot != 0 && !frame.is_scope() &&
                          static_cast<const Guard&>(frame).site.file == nullptr;
  return is_movable ? static_cast<const MovableGuard*>(&frame) : nullptr;
}

// False for a bookmark, and for a guard that another thread has ended. `frame`
// is no scope.
inline bool IsLiveGuard(const Frame& frame) {
  const MovableGuard* movable = AsMovable(frame);
  return frame.slot != 0 && (ABSL_PREDICT_TRUE(movable == nullptr) ||
                             !movable->ended.load(std::memory_order_acquire));
}

inline LayerPtr LayerOf(const Guard& guard) {
  const MovableGuard* movable = AsMovable(guard);
  return movable != nullptr ? movable->layer
                            : guard.entry->LayerAt(guard.word, guard.site);
}

// Calls `use` with each guard that no scope hides, newest first. Returns the
// overrides beneath those guards, or null.
template <typename Use>
const LayerSet* ForEachGuard(const Frame* top, Use use) {
  for (; top != nullptr && !top->is_scope(); top = top->below) {
    if (IsLiveGuard(*top)) use(static_cast<const Guard&>(*top));
  }
  return top != nullptr ? top->layers : nullptr;
}

// False if this thread surely has no overrides.
inline bool MayHaveOverrides() {
  const Frame* top = ThisThread().top;
  return top != nullptr && (!top->is_scope() || top->layers != nullptr);
}

// Returns the word of the override that this thread sees, which lives until the
// override ends, or else null. This clears `may_cache` for a MovableGuard.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline const Word* FindOverride(
    const Entry& entry, bool* may_cache = nullptr) {
  const uint32_t slot = entry.published.slot();
  if (slot == 0) return nullptr;
  const Frame* at = ThisThread().top;
  for (; at != nullptr && ABSL_PREDICT_FALSE(!at->is_scope()); at = at->below) {
    if (at->slot != slot || !IsLiveGuard(*at)) continue;
    if (may_cache != nullptr && AsMovable(*at) != nullptr) *may_cache = false;
    return &static_cast<const Guard*>(at)->word;
  }
  if (at == nullptr || at->layers == nullptr) return nullptr;
  const LayerSet::Item* item = at->layers->Find(entry);
  return ABSL_PREDICT_TRUE(item != nullptr) ? &item->word : nullptr;
}

// Returns the overrides that no scope hides, newest first. With `only`, it
// returns those of that one option.
std::vector<LayerPtr> VisibleOverrides(const Entry* only = nullptr);

// Pushes a guard with a valid layer. This thread's tables must reach its slot.
MovableGuard* PushMovableGuard(LayerPtr layer);
void EndMovableGuard(MovableGuard* guard);  // A second call does nothing.

KNOBS_INTERNAL_END
