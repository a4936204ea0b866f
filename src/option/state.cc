#include "option/state.h"

#include <algorithm>

#include "base/containers.h"

KNOBS_INTERNAL_BEGIN

void State::Put(LayerPtr layer) {
  Withdraw(layer->origin);
  const auto above =
      std::find_if(layers.begin(), layers.end(), [&](const LayerPtr& other) {
        return other->origin.kind.rank > layer->origin.kind.rank;
      });
  layers.insert(above, std::move(layer));
}

void State::Withdraw(const Origin& origin) {
  EraseIf(layers, [&](const LayerPtr& layer) {
    return layer->origin.SameSource(origin);
  });
}

LayerPtr State::Find(const Origin& origin) const {
  for (const LayerPtr& layer : layers) {
    if (layer->origin.SameSource(origin)) return layer;
  }
  return nullptr;
}

KNOBS_INTERNAL_END
