#include "knobs/internal/layer_set.h"

#include <memory>
#include <new>

#include "absl/numeric/bits.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

LayerPtr LayerSet::Item::ToLayer() const {
  return layer != nullptr ? layer : entry->LayerAt(word, site);
}

LayerSetPtr LayerSet::Of(const std::vector<LayerPtr>& layers) {
  LayerSet* set = New(layers.size());
  for (const LayerPtr& layer : layers)
    set->Add({&layer->entry, layer->word, {}, layer});
  return LayerSetPtr(set);
}

LayerSet* LayerSet::New(size_t most) {
  const size_t count = absl::bit_ceil(4 * most);
  const size_t offset = sizeof(LayerSet) + most * sizeof(Item);
  auto* const memory =
      static_cast<char*>(operator new(offset + count * sizeof(uint32_t)));
  auto* const buckets = reinterpret_cast<uint32_t*>(memory + offset);
  std::uninitialized_fill_n(buckets, count, 0);
  return new (memory) LayerSet(buckets, static_cast<uint32_t>(count - 1));
}

void LayerSet::Add(Item item) {
  uint32_t& bucket = BucketOf(*item.entry);
  if (bucket != 0) return;
  new (const_cast<Item*>(end())) Item(std::move(item));
  bucket = ++size_;
}

void LayerSet::Delete() const {
  std::destroy(begin(), end());
  operator delete(const_cast<LayerSet*>(this));
}

void AppendLayers(const LayerSet* set, std::vector<LayerPtr>& out) {
  if (set == nullptr) return;
  for (const LayerSet::Item& item : *set) out.push_back(item.ToLayer());
}

KNOBS_INTERNAL_END
