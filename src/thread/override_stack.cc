#include "thread/override_stack.h"

#include "thread/read_cache.h"

KNOBS_INTERNAL_BEGIN

absl::InlinedVector<LayerPtr, 8> VisibleOverrides(const Entry* in_full) {
  absl::InlinedVector<LayerPtr, 8> layers;
  const Frame* const top = this_thread.top;
  const Frame* at = top;
  for (; at != nullptr && !at->is_scope(); at = at->below) {
    if (at->slot != 0) ReachSlot(at->slot).listed = false;
  }
  for (const Frame* frame = top; frame != at; frame = frame->below) {
    if (frame->slot == 0) continue;
    const auto& guard = static_cast<const Guard&>(*frame);
    if (!std::exchange(this_thread.slots[guard.slot].listed, true) ||
        guard.entry == in_full) {
      layers.push_back(guard.entry->LayerAt(guard.word, guard.site));
    }
  }
  if (const LayerSet* scoped = ScopedLayers(at)) scoped->AppendTo(layers);
  return layers;
}

std::shared_ptr<const LayerSet> CaptureOverrides() {
  const Frame* top = this_thread.top;
  if (top == nullptr || top->is_scope()) {
    const LayerSet* scoped = ScopedLayers(top);
    return scoped != nullptr ? scoped->shared_from_this() : nullptr;
  }
  auto layers = VisibleOverrides();
  if (layers.empty()) return nullptr;
  return std::make_shared<const LayerSet>(absl::MakeSpan(layers));
}

KNOBS_INTERNAL_END
