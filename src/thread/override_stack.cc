#include "thread/override_stack.h"

#include "base/platform.h"

KNOBS_INTERNAL_BEGIN

absl::InlinedVector<LayerPtr, 8> VisibleOverrides(const Entry* in_full) {
  absl::InlinedVector<bool, 32> seen(32);  // By slot.
  absl::InlinedVector<LayerPtr, 8> layers;
  const Frame* at = this_thread.top;
  for (; at != nullptr && !at->is_scope(); at = at->below) {
    if (at->slot == 0) continue;
    const auto& guard = static_cast<const Guard&>(*at);
    if (at->slot >= seen.size()) seen.resize(size_t{2} * at->slot);
    if (std::exchange(seen[at->slot], true) && guard.entry != in_full) continue;
    layers.push_back(guard.entry->LayerAt(guard.word, guard.site));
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
  // The result may outlive a plugin whose call sites it names.
  for (const LayerPtr& layer : layers) KeepLoaded(layer->origin.site.file);
  return std::make_shared<const LayerSet>(absl::MakeSpan(layers));
}

KNOBS_INTERNAL_END
