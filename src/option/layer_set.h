// The values of a context or a snapshot: at most one layer for each option.

#pragma once

#include <cstddef>
#include <memory>

#include "absl/container/fixed_array.h"
#include "absl/numeric/bits.h"
#include "absl/types/span.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// An immutable hash table, keyed by the id of each layer's entry.
class LayerSet : public std::enable_shared_from_this<LayerSet> {
 public:
  // Moves from `layers`. If an option has several of them, the first is kept.
  explicit LayerSet(absl::Span<LayerPtr> layers)
      : mask_(absl::bit_ceil(2 * layers.size()) - 1), buckets_(mask_ + 1) {
    for (LayerPtr& layer : layers) {
      auto& bucket = const_cast<LayerPtr&>(Find(layer->entry));
      if (bucket == nullptr) bucket = std::move(layer);
    }
  }

  // Returns the option's layer, or else the null bucket where it would go.
  const LayerPtr& Find(const Entry& entry) const {
    // An odd factor scatters a run of ids, and gives no two of them one bucket.
    for (size_t hash = entry.id * 0x4f1bbcddU;; ++hash) {
      const LayerPtr& bucket = buckets_[hash & mask_];
      if (ABSL_PREDICT_TRUE(!bucket || &bucket->entry == &entry)) return bucket;
    }
  }

  // Appends every layer to `out`, in no particular order.
  template <typename Sequence>
  void AppendTo(Sequence& out) const {
    for (const LayerPtr& layer : buckets_) {
      if (layer != nullptr) out.push_back(layer);
    }
  }

 private:
  size_t mask_;
  absl::FixedArray<LayerPtr, 2>
      buckets_;  // A power of two, and at most half full.
};

KNOBS_INTERNAL_END
