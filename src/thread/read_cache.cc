#include "thread/read_cache.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include "absl/numeric/bits.h"
#include "base/thread_exit.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN

struct ReadCache {
  std::vector<CachedPointer> pointers;
  std::vector<SlotCache> slots;
  FingerprintCache fingerprint;
  std::map<const Entry*, DerivedCache> derived;
};

namespace {

// If a later destructor reads an option, that makes a new cache, and this
// function is called again.
void FreeReadCache() {
  ThreadState& thread = ThisThread();
  const std::unique_ptr<ReadCache> freed(
      std::exchange(thread.read_cache, nullptr));
  thread.pointers = kNoTable;
  SignalFence();
  thread.first_cached = 0;
  thread.fingerprint_version = 0;
  operator delete(std::exchange(thread.spare_set, nullptr));
  for (const SlotCache& slot : freed->slots) {
    if (slot.lease != nullptr) slot.lease->Disown();
    if (slot.spare != nullptr) slot.spare->Disown();
  }
}

ReadCache& GetReadCache() {
  ReadCache*& cache = ThisThread().read_cache;
  if (cache == nullptr) {
    cache = new ReadCache;
    AtThreadExit(&FreeReadCache);
  }
  return *cache;
}

bool Holds(const Lease* lease, Word word) {
  return lease != nullptr && lease->word == word;
}

// No other thread can reach a lease that has no views, so it can be reused.
bool HasNoViews(const Lease* lease) {
  return lease != nullptr &&
         lease->views + lease->shared.load(std::memory_order_acquire) ==
             Lease::kOwned;
}

}  // namespace

FingerprintCache& GetFingerprintCache() { return GetReadCache().fingerprint; }

DerivedCache& GetDerivedCache(const Entry& entry) {
  return GetReadCache().derived[&entry];
}

Layer* IdleLayer(const SlotCache& slot) {
  for (const std::shared_ptr<Layer>& layer : slot.reusable) {
    const auto idle = [&](const Lease* lease) {
      return Holds(lease, layer->word) && HasNoViews(lease) ? 1 : 0;
    };
    if (layer.use_count() == 1 + idle(slot.lease) + idle(slot.spare))
      return layer.get();
  }
  return nullptr;
}

void KeepForReuse(SlotCache& slot, std::shared_ptr<Layer> layer) {
  constexpr size_t kMostKept = 4;
  if (slot.reusable.size() == kMostKept)
    slot.reusable.erase(slot.reusable.begin());
  slot.reusable.push_back(std::move(layer));
}

void GrowTables(uint32_t slot) {
  constexpr uint32_t kFewestSlots = 32;
  // Unused ends keep other threads' data off the tables' cache lines.
  constexpr size_t kPadding = kCacheLine / sizeof(CachedPointer);
  const uint32_t count = std::max(
      kFewestSlots, absl::bit_ceil((slot | last_scalar_slot.load()) + 1));
  ReadCache& cache = GetReadCache();
  // A signal handler must not use a moving table.
  ThisThread().pointers = kNoTable;
  SignalFence();
  cache.pointers.assign(count + 2 * kPadding, nullptr);
  cache.slots.resize(count + 2 * kPadding);
  CachedPointer* const table = cache.pointers.data() + kPadding;
  const Word end = MarkerFor(count);
  std::memcpy(reinterpret_cast<char*>(table) - sizeof end, &end, sizeof end);
  ThisThread().slots = cache.slots.data() + kPadding;
  SignalFence();
  ThisThread().pointers = table;
}

Lease& OpenLease(Entry& entry, const Word* watched, LayerPtr layer,
                 bool may_cache) {
  Published& published = entry.published;
  const uint32_t index =
      published.slot() != 0 ? published.slot() : published.EnsureSlot();
  SlotCache& slot = ReachSlot(index);

  // Swap if the spare has the wanted layer, or if the process-wide layer would
  // otherwise be dropped.
  const Word wanted = watched == nullptr ? layer->word : LoadWord(*watched);
  if (!Holds(slot.lease, wanted) &&
      (Holds(slot.spare, wanted) ||
       Holds(slot.lease, LoadWord(published.word())))) {
    std::swap(slot.lease, slot.spare);
  }
  Lease* replaced = nullptr;
  if (!Holds(slot.lease, wanted)) {
    if (watched != nullptr) {
      layer = watched == &published.word()
                  ? published.CopyLayer()
                  : Layer::At(wanted).shared_from_this();
    }
    if (!HasNoViews(slot.lease))
      replaced = std::exchange(slot.lease, new Lease);
    slot.lease->word = layer->word;
    slot.lease->object = layer->object.get();
    slot.lease->layer.swap(layer);
  }
  Lease& lease = *slot.lease;
  lease.global = Layer::Address(
      watched == &published.word() ? lease.word : LoadWord(published.word()));
  lease.Open();
  CachePointer(index, watched != nullptr && may_cache ? &lease : nullptr);

  // This comes last, because the old value's destructor may read options.
  if (replaced != nullptr) replaced->Disown();
  return lease;
}

alignas(kCacheLine) std::atomic<uint64_t> fingerprint_version{1};

void Lease::AddShared(int64_t change) {
  if (shared.fetch_add(change, std::memory_order_acq_rel) + change == 0) {
    delete this;
  }
}

void Lease::Disown() {
  owner.store(nullptr, std::memory_order_relaxed);
  AddShared(views - kOwned);
}

KNOBS_INTERNAL_END
