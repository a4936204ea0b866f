// The values of a context or a snapshot: at most one for each option.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/handle.h"

KNOBS_INTERNAL_BEGIN

class LayerSetPtr;

// A hash table that counts its own references, and that never changes once it
// is shared. One allocation holds this object, its items and its buckets.
//
// A large set is a chain of tables that at least double in size, as in a
// log-structured merge tree. So a copy with one more item shares the rest.
class LayerSet {
 public:
  struct Item {
    LayerPtr ToLayer() const;

    Entry* entry;
    Word word;
    CallSite site;
    LayerPtr layer;  // A guard on a scalar has only `word` and `site`.
  };

  // If an option has several of the layers, the first is kept.
  static LayerSetPtr Of(const std::vector<LayerPtr>& layers);

  // Returns a set with up to `most` items that `add(set)` adds, over those of
  // `below`, which may be null.
  template <typename AddItems>
  static LayerSet* Over(const LayerSet* below, size_t most, size_t references,
                        AddItems add) {
    constexpr size_t kLargestCopied = 16;
    const LayerSet* shared = below;
    for (; shared &&
           (shared->size_ <= kLargestCopied || shared->size_ <= 2 * most);
         shared = shared->below_)
      most += shared->size_;
    LayerSet* set = New(most, references);
    add(*set);
    for (; below != shared; below = below->below_) {
      for (const Item& item : *below)
        set->Add(*item.entry, item.word, item.site, item.layer);
    }
    if (shared != nullptr) shared->Retain();
    set->below_ = shared;
    return set;
  }

  // Does nothing if the option has an item already.
  void Add(Entry& entry, Word word, CallSite site, LayerPtr layer) {
    uint32_t& bucket = BucketOf(entry);
    if (bucket != 0) return;
    new (const_cast<Item*>(end()))
        Item{&entry, word, {site.file, site.line}, std::move(layer)};
    bucket = ++size_;
  }

  // Returns the option's item, or null.
  ABSL_ATTRIBUTE_ALWAYS_INLINE const Item* Find(const Entry& entry) const {
    for (const LayerSet* at = this; at != nullptr; at = at->below_) {
      const uint32_t number = at->BucketOf(entry);
      if (ABSL_PREDICT_TRUE(number != 0)) return at->begin() + (number - 1);
    }
    return nullptr;
  }

  template <typename Use>
  void ForEach(Use use) const {
    for (const LayerSet* at = this; at != nullptr; at = at->below_) {
      for (const Item& item : *at) {
        if (at == this || Find(*item.entry) == &item) use(item);
      }
    }
  }

  // This may count an option once for each table.
  size_t size() const { return size_ + (below_ ? below_->size() : 0); }

  void Retain() const { references_.fetch_add(1, std::memory_order_relaxed); }
  void Release() const {
    // The holder of the only reference needs no atomic write.
    if (references_.load(std::memory_order_acquire) == 1 ||
        references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      Delete();
    }
  }

 private:
  LayerSet(size_t references, uint32_t* buckets, uint32_t mask)
      : references_(references), buckets_(buckets), mask_(mask) {}
  static LayerSet* New(size_t most, size_t references);
  void Delete() const;

  const Item* begin() const { return reinterpret_cast<const Item*>(this + 1); }
  const Item* end() const { return begin() + size_; }

  // Returns the option's bucket, or else the empty one where it would go.
  ABSL_ATTRIBUTE_ALWAYS_INLINE uint32_t& BucketOf(const Entry& entry) const {
    constexpr uint64_t kScatter = 0x9e3779b97f4a7c15U;
    for (uint64_t hash = reinterpret_cast<uintptr_t>(&entry) * kScatter >> 32U;;
         ++hash) {
      uint32_t& bucket = buckets_[hash & mask_];
      if (ABSL_PREDICT_TRUE(bucket == 0 || begin()[bucket - 1].entry == &entry))
        return bucket;
    }
  }

  mutable std::atomic<size_t> references_;
  uint32_t* buckets_;  // Each has an item's number, counted from 1, or else 0.
  const LayerSet* below_ = nullptr;  // This set has a reference to it.
  uint32_t mask_;
  uint32_t size_ = 0;
};

// One reference to a set, or null. A std::shared_ptr would take three more
// atomic writes for each set, because a scope has only a plain pointer to it.
class LayerSetPtr {
 public:
  LayerSetPtr() = default;
  explicit LayerSetPtr(const LayerSet* retained) : set_(retained) {}
  LayerSetPtr(const LayerSetPtr& other) noexcept : set_(other.set_) {
    if (set_ != nullptr) set_->Retain();
  }
  LayerSetPtr(LayerSetPtr&& other) noexcept
      : set_(std::exchange(other.set_, nullptr)) {}
  LayerSetPtr& operator=(LayerSetPtr other) noexcept {
    std::swap(set_, other.set_);
    return *this;
  }
  ~LayerSetPtr() {
    if (set_ != nullptr) set_->Release();
  }

  const LayerSet* get() const { return set_; }

 private:
  const LayerSet* set_ = nullptr;
};

// Appends the layers of `set`, which may be null, to `out`.
void AppendLayers(const LayerSet* set, std::vector<LayerPtr>& out);

KNOBS_INTERNAL_END
