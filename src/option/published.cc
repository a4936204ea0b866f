#include "option/published.h"

#include <thread>
#include <utility>

KNOBS_INTERNAL_BEGIN

static uint32_t last_slot ABSL_GUARDED_BY(registry_mutex) = 0;

LayerPtr Published::CopyLayer() {
  // All of this is sequentially consistent, as in Publish: either this load
  // sees the new layer, or the writer sees the count and keeps the old one.
  copiers_.fetch_add(1);
  LayerPtr layer = Layer::At(LoadWord(word_)).shared_from_this();
  copiers_.fetch_sub(1);
  return layer;
}

void Published::AddHandle(const Handle& handle) {
  handle.next = std::exchange(handles_, &handle);
  UpdateHandlesLocked();
}

LayerPtr Published::Publish(LayerPtr layer, bool is_ready) {
  if (layer != nullptr) {
    layer_.swap(layer);
    StoreWord(word_, layer_->word);
    while (copiers_.load() != 0) std::this_thread::yield();
  }
  ready_.store(is_ready, std::memory_order_release);
  UpdateHandlesLocked();
  return layer;
}

uint32_t Published::EnsureSlot() {
  if (slot() == 0) {
    const MutexLock lock(registry_mutex);
    if (slot() == 0) slot_ = ++last_slot;
    UpdateHandlesLocked();
  }
  return slot();
}

void Published::EnableOverrides(std::optional<WordRange> valid) {
  EnsureSlot();
  const MutexLock lock(registry_mutex);
  // No thread may start a guard until every handle has a marker.
  for (const Handle* at = handles_; at != nullptr; at = at->next) {
    at->word.store(MarkerFor(kNoSlot), std::memory_order_release);
  }
  takes_overrides_.store(true, std::memory_order_release);
  valid_ = valid;
  UpdateHandlesLocked();
}

void Published::UpdateHandlesLocked() {
  const Word marker = MarkerFor(ready() ? slot() : kNoSlot);
  const bool same_everywhere =
      ready() && !takes_overrides() && !IsMarker(word_);
  for (const Handle* at = handles_; at != nullptr; at = at->next) {
    at->word.store(same_everywhere && IsScalar(*at->type) ? word_ : marker,
                   std::memory_order_release);
    if (valid_.has_value() && at->guard_slot.load() == kNoSlot) {
      at->guard_low = valid_->low;
      at->guard_span = valid_->span;
      at->guard_slot.store(slot(), std::memory_order_release);
    }
  }
}

KNOBS_INTERNAL_END
