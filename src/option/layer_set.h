// The values of a context or a snapshot: at most one layer for each option.

#ifndef KNOBS_SRC_OPTION_LAYER_SET_H_
#define KNOBS_SRC_OPTION_LAYER_SET_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "option/layer.h"

namespace knobs::internal {

// An immutable hash table, keyed by the address of each layer's entry.
class LayerSet : public std::enable_shared_from_this<LayerSet> {
 public:
  // Moves from `layers`. If an option has several of them, the first is kept.
  explicit LayerSet(absl::Span<LayerPtr> layers);

  // Returns null if the set has no layer for this option.
  const LayerPtr& Find(const Entry& entry) const {
    return buckets_[BucketOf(entry)];
  }

  // Appends every layer to `out`, in no particular order.
  template <typename Sequence>
  void AppendTo(Sequence& out) const {
    for (const LayerPtr& layer : buckets_) {
      if (layer != nullptr) out.push_back(layer);
    }
  }

 private:
  // Returns the bucket that has the option, or the empty one where it belongs.
  size_t BucketOf(const Entry& entry) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15U;
    for (size_t i = reinterpret_cast<uintptr_t>(&entry) * kGoldenRatio >> 40U;;
         ++i) {
      i &= buckets_.size() - 1;
      if (buckets_[i] == nullptr || &buckets_[i]->entry == &entry) return i;
    }
  }

  std::vector<LayerPtr> buckets_;  // A power of two, and at most half full.
};

}  // namespace knobs::internal

#endif  // KNOBS_SRC_OPTION_LAYER_SET_H_
