#include "knobs/internal/layer_set.h"

#include <new>
#include <utility>

#include "absl/numeric/bits.h"
#include "knobs/internal/this_thread.h"
#include "option/entry.h"
#include "option/layer.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Every set has room for this many items. A thread that has tables keeps the
// memory of its last set of that size for its next.
constexpr size_t kSmallest = 2;
constexpr size_t kBucketsPerItem = 4;

}  // namespace

LayerPtr LayerSet::Item::ToLayer() const {
  return layer != nullptr ? layer : entry->LayerAt(word, site);
}

LayerSetPtr LayerSet::Of(const std::vector<LayerPtr>& layers) {
  LayerSet* set = New(layers.size(), /*references=*/1);
  for (const LayerPtr& layer : layers)
    set->Add(layer->entry, layer->word, {}, layer);
  return LayerSetPtr(set);
}

LayerSet* LayerSet::New(size_t most, size_t references) {
  const auto make = [&](size_t items, void* memory) {
    const size_t count = absl::bit_ceil(kBucketsPerItem * items);
    const size_t offset = sizeof(LayerSet) + items * sizeof(Item);
    if (memory == nullptr)
      memory = operator new(offset + count * sizeof(uint32_t));
    auto* const buckets =
        reinterpret_cast<uint32_t*>(static_cast<char*>(memory) + offset);
    std::uninitialized_fill_n(buckets, count, 0);
    return new (memory)
        LayerSet(references, buckets, static_cast<uint32_t>(count - 1));
  };
  return most > kSmallest
             ? make(most, nullptr)
             : make(kSmallest, std::exchange(ThisThread().spare_set, nullptr));
}

ABSL_ATTRIBUTE_NOINLINE void LayerSet::Delete() const {
  std::destroy(begin(), end());
  if (below_ != nullptr) below_->Release();
  void* const memory = const_cast<LayerSet*>(this);
  ThreadState& thread = ThisThread();
  if (mask_ < kBucketsPerItem * kSmallest && thread.spare_set == nullptr &&
      thread.slot_count() != 0) {
    thread.spare_set = memory;
  } else {
    operator delete(memory);
  }
}

void AppendLayers(const LayerSet* set, std::vector<LayerPtr>& out) {
  if (set == nullptr) return;
  set->ForEach([&](const auto& item) { out.push_back(item.ToLayer()); });
}

KNOBS_INTERNAL_END
