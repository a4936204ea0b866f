#include "option/published.h"

#include <chrono>
#include <thread>
#include <utility>

#include "knobs/internal/support.h"
#include "option/layer.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

uint32_t last_slot ABSL_GUARDED_BY(registry_mutex) = 0;

// The first of the options whose handles may hold a value and not a marker.
Published* first_direct ABSL_GUARDED_BY(registry_mutex) = nullptr;

thread_local unsigned this_threads_pauses = 0;

void AllowGuards(const Handle& handle, WordRange valid, uint32_t slot) {
  if (handle.guard_slot.load() != kNoSlot) return;
  handle.guard_low = valid.low;
  handle.guard_span = valid.span;
  handle.guard_slot.store(slot, std::memory_order_release);
}

}  // namespace

std::atomic<uint32_t> last_scalar_slot{0};
std::atomic<uint64_t> values_version{1};
std::atomic<bool> fingerprint_has_derived{false};
std::atomic<unsigned> Published::pauses_{0};

LayerPtr Published::CopyLayer() {
  // All of this is sequentially consistent, as in PublishLayer: either this
  // load sees the new layer, or the writer sees the count and keeps the old
  // one.
  layers_->copiers.fetch_add(1);
  LayerPtr layer = Layer::At(LoadWord(word_)).shared_from_this();
  layers_->copiers.fetch_sub(1);
  return layer;
}

void Published::AddHandle(const Handle& handle) {
  const Handle* older = handle.next = std::exchange(handles_, &handle);
  if (older == nullptr) return;
  UpdateHandlesLocked();
  if (older->guard_slot.load() != kNoSlot)
    AllowGuards(handle, {older->guard_low, older->guard_span},
                older->guard_slot.load());
}

const Handle* Published::HandleOf(const ItemType& type) const {
  const Handle* at = handles_;
  while (at != nullptr && at->type->item != &type) at = at->next;
  return at;
}

void Published::NoteDependent() {
  flags_.fetch_or(kHasDependents);
  for (const Handle* at = handles_; at != nullptr; at = at->next)
    at->guard_slot.store(kNoSlot);
}

void Published::PublishScalar(Word word) {
  // No handle may still hold the old value once a reader has seen the new one.
  if (listed_as_direct_) MarkHandlesLocked();
  if (word_ != word) StoreWord(word_, word);
}

Garbage Published::PublishLayer(LayerPtr layer) {
  if (layers_ == nullptr) layers_ = std::make_unique<Layers>();
  auto& [current, kept, copiers] = *layers_;
  current.swap(layer);
  MarkHandlesLocked();
  StoreWord(word_, current->word);
  if (copiers.load() == 0 && kept.empty()) return layer;

  // A copier may not run again for a long time, so the writer keeps old layers
  // for it. Past a limit the writer sleeps, which lets even a copier of lower
  // priority finish.
  constexpr size_t kMostKept = 64;
  kept.push_back(std::move(layer));
  while (copiers.load() != 0) {
    if (kept.size() < kMostKept) return nullptr;
    const NoCancellation no_cancellation;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return std::make_shared<std::vector<LayerPtr>>(std::exchange(kept, {}));
}

void Published::SetReady(bool is_ready) {
  ready_.store(is_ready, std::memory_order_release);
  UpdateHandlesLocked();
}

uint32_t Published::EnsureSlot() {
  if (slot() == 0) {
    const MutexLock lock(registry_mutex);
    if (slot() == 0) slot_ = ++last_slot;
    UpdateHandlesLocked();
  }
  return slot();
}

void Published::EnableOverrides(std::optional<WordRange> valid,
                                bool needs_check) {
  EnsureSlot();
  const MutexLock lock(registry_mutex);
  // No thread may start a guard until every handle has a marker.
  MarkHandlesLocked();
  if (IsScalar(*handles_->type) && slot() > last_scalar_slot.load()) {
    last_scalar_slot.store(slot());
  }
  ++values_version;
  takes_overrides_.store(true, std::memory_order_release);
  UpdateHandlesLocked();
  if (has_dependents()) return;
  for (const Handle* at = handles_; valid && at != nullptr; at = at->next)
    AllowGuards(*at, *valid, needs_check ? kCheckSlot : slot());
}

void Published::PauseDirectReads() {
  ++pauses_;
  ++this_threads_pauses;
  while (Published* direct = first_direct) {
    first_direct = direct->next_direct_;
    direct->listed_as_direct_ = false;
    direct->UpdateHandlesLocked();
  }
}

void Published::EndPause() {
  --pauses_;
  --this_threads_pauses;
}

void Published::EndOtherThreadsPauses() { pauses_ = this_threads_pauses; }

void Published::TryToResumeDirectReads() {
  if (pauses_.load() != 0 || !registry_mutex.TryLock()) return;
  UpdateHandlesLocked();
  registry_mutex.Unlock();
}

void Published::MarkHandlesLocked() {
  for (const Handle* at = handles_; at != nullptr; at = at->next) {
    at->word.store(MarkerFor(kNoSlot), std::memory_order_release);
  }
}

void Published::UpdateHandlesLocked() {
  const bool may_cache = ready() && !indirect();
  const bool open = may_cache && IsScalar(*handles_->type);
  const bool could_be_direct = open && !takes_overrides() && !IsMarker(word_);
  const bool direct = could_be_direct && pauses_.load() == 0;
  const auto flags = static_cast<uint8_t>(flags_.load() & ~kPaused);
  flags_.store(could_be_direct && !direct ? flags | kPaused : flags,
               std::memory_order_relaxed);
  if (direct && !std::exchange(listed_as_direct_, true)) {
    next_direct_ = std::exchange(first_direct, this);
  }
  const Word word = direct ? word_ : MarkerFor(may_cache ? slot() : kNoSlot);
  const void* global = open && takes_overrides() ? &word_ : nullptr;
  if (layers_ != nullptr) global = layers_->current.get();
  for (const Handle* at = handles_; at != nullptr; at = at->next) {
    at->global.store(global, std::memory_order_release);
    at->word.store(word, std::memory_order_release);
  }
}

KNOBS_INTERNAL_END
