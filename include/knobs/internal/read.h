// Typed reads. docs/architecture.md gives the reason for each memory order.

#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/lease.h"
#include "knobs/internal/registration.h"

KNOBS_INTERNAL_BEGIN

// Whether a read uses this thread's overrides.
enum class Overrides : uint8_t { kUse, kIgnore };

// The slow paths, which work in any state and set the shortcut for next time.
// ReadWord is for a scalar, and is async-signal-safe once the option is ready.
// OpenView is for any other type: it adds a view to this thread's lease on the
// value, and returns the lease.
Word ReadWord(Entry& entry, Overrides overrides);
Word ReadWordSlow(const Handle& handle);
Lease& OpenView(Entry& entry, Overrides overrides);

template <typename Target>
ABSL_ATTRIBUTE_ALWAYS_INLINE inline Target* ShortcutAt(Word marker) {
  const auto slot = static_cast<uint32_t>(marker);
  return ABSL_PREDICT_TRUE(slot < this_thread.slot_count)
             ? static_cast<Target*>(this_thread.shortcuts[slot])
             : nullptr;
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Word ReadWord(const Handle& handle) {
  const Word bits = handle.word.load(std::memory_order_acquire);
  if (ABSL_PREDICT_TRUE(!IsMarker(bits))) return bits;
  const Word* found = ShortcutAt<const Word>(bits);
  if (ABSL_PREDICT_TRUE(found != nullptr)) return LoadWord(*found);
  if (static_cast<uint32_t>(bits) >= this_thread.slot_count &&
      this_thread.top == nullptr) {
    found = handle.global.load(std::memory_order_acquire);
    if (found != nullptr) return LoadWord(*found);
  }
  return ReadWordSlow(handle);
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Lease& OpenView(const Handle& handle) {
  Lease* lease = ShortcutAt<Lease>(handle.word.load(std::memory_order_acquire));
  if (ABSL_PREDICT_TRUE(lease != nullptr) &&
      ABSL_PREDICT_TRUE(lease->word == LoadWord(*lease->watched))) {
    ++lease->opened;
    return *lease;
  }
  return OpenView(EntryOf(handle), Overrides::kUse);
}

// Keeps an option's value, as it was when read, alive and unchanged.
template <typename T, bool kScalar = kIsScalar<T>>
class ViewRep {
 public:
  explicit ViewRep(const Handle& handle) : lease_(&OpenView(handle)) {}
  explicit ViewRep(Lease& opened) : lease_(&opened) {}
  ViewRep(const ViewRep& other) noexcept : lease_(other.lease_) {
    lease_->AddView();
  }
  ViewRep& operator=(ViewRep other) noexcept {
    std::swap(lease_, other.lease_);
    return *this;
  }
  ~ViewRep() { lease_->DropView(); }

  const T& get() const { return *static_cast<const T*>(lease_->object); }

 private:
  Lease* lease_;
};

template <typename T>
class ViewRep<T, true> {
 public:
  explicit ViewRep(const Handle& handle)
      : value_(FromWord<T>(ReadWord(handle))) {}

  const T& get() const { return value_; }

 private:
  T value_;
};

template <typename T>
T Read(Entry& entry, Overrides overrides) {
  if constexpr (kIsScalar<T>) {
    return FromWord<T>(ReadWord(entry, overrides));
  } else {
    return ViewRep<T>(OpenView(entry, overrides)).get();
  }
}

// Reads this thread's value with its type erased. For a scalar, the layer's
// origin is a placeholder.
LayerPtr ReadLayer(Entry& entry);

// Returns the option's value in `layers`, which may be null. Returns null if
// the read must give the process-wide value instead.
const Value* FindValueIn(const LayerSet* layers, Entry& entry);

// Reads from a context or a snapshot.
template <typename T>
T ReadFrom(const LayerSet* layers, Entry& entry) {
  if (const Value* found = FindValueIn(layers, entry)) return Decode<T>(*found);
  return Read<T>(entry, Overrides::kIgnore);
}

KNOBS_INTERNAL_END
