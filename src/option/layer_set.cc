#include "option/layer_set.h"

#include <utility>

#include "absl/numeric/bits.h"

namespace knobs::internal {

LayerSet::LayerSet(absl::Span<LayerPtr> layers)
    : buckets_(absl::bit_ceil(2 * layers.size())) {
  for (LayerPtr& layer : layers) {
    LayerPtr& bucket = buckets_[BucketOf(layer->entry)];
    if (bucket == nullptr) bucket = std::move(layer);
  }
}

}  // namespace knobs::internal
