#include "thread/override_stack.h"

KNOBS_INTERNAL_BEGIN

std::vector<LayerPtr> VisibleOverrides(const Entry* only) {
  std::vector<LayerPtr> layers;
  const LayerSet* scoped =
      ForEachGuard(this_thread.top, [&](const Guard& guard) {
        if (only == nullptr || guard.entry == only)
          layers.push_back(guard.entry->LayerAt(guard.word, guard.site));
      });
  if (only == nullptr) {
    AppendLayers(scoped, layers);
  } else if (const auto* item = scoped ? scoped->Find(*only) : nullptr) {
    layers.push_back(item->ToLayer());
  }
  return layers;
}

KNOBS_INTERNAL_END
