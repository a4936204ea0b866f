// Typed reads, and the leases that keep a string, list or class alive for the
// views of it. docs/architecture.md gives the reason for each memory order.

#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/definition.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN

// One thread's reference to a layer. That thread, the owner, counts its views
// without atomics. A view that moves to another thread, or that outlives the
// owner's use of the lease, is counted in `shared`.
struct alignas(kCacheLine) Lease {
  // This is added to `shared` while there is an owner, so it cannot reach zero.
  static constexpr int64_t kOwned = int64_t{1} << 62;

  void AddView() { Count(1); }
  void DropView() { Count(-1); }
  void Count(int64_t change) {
    if (ABSL_PREDICT_TRUE(owner.load(std::memory_order_relaxed) ==
                          ThisThreadsId())) {
      views += change;
    } else {
      AddShared(change);
    }
  }

  // For the owner. A plain increment would make each view wait for the store
  // that closed the last one. A branch that is predicted does not wait.
  ABSL_ATTRIBUTE_ALWAYS_INLINE void Open() {
    if (ABSL_PREDICT_TRUE(views == 0)) {
      views = 1;
    } else {
      ++views;
      SignalFence();  // Keeps the compiler from merging the branches.
    }
  }

  // Both free the lease when it has no view and no owner left.
  void AddShared(int64_t change);
  void Disown();

  Word word = 0;                 // The layer's word.
  const void* object = nullptr;  // The layer's C++ object.

  // The option's process-wide layer when the lease was last renewed. A cached
  // pointer to the lease is good for as long as that stays the same.
  const void* global = nullptr;

  int64_t views = 0;  // The owner's count.
  std::atomic<const void*> owner{ThisThreadsId()};
  std::atomic<int64_t> shared{kOwned};
  LayerPtr layer;
};

// Whether a read uses this thread's overrides.
enum class Overrides : uint8_t { kUse, kIgnore };

// The slow paths, which work in any state and set the cached pointer for next
// time. ReadWord is for a scalar, and is async-signal-safe once the option is
// ready. OpenView is for any other type: it adds a view to this thread's lease
// on the value, and returns the lease.
Word ReadWord(Entry& entry, Overrides overrides);
Word ReadWordSlow(const Handle& handle);
Lease& OpenView(Entry& entry, Overrides overrides);

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Word FollowMarker(const Handle& handle,
                                                      Word marker) {
  const CachedPointer* table = ThisThreadsTable();
  // Without one of these, g++ copies the word to a second register in every
  // read, to keep it for the code below.
#ifdef KNOBS_INTERNAL_FORGET
  KNOBS_INTERNAL_FORGET(marker);
#else
  marker = handle.word.load(std::memory_order_acquire);
  if (ABSL_PREDICT_FALSE(!IsMarker(marker))) return ReadWordSlow(handle);
#endif
  if (ABSL_PREDICT_TRUE(marker < EndOf(table))) {
    const auto* found = static_cast<const Word*>(PointerAt(table, marker));
    if (ABSL_PREDICT_TRUE(found != nullptr)) return LoadWord(*found);
  } else if (ThisThread().top == nullptr) {
    const auto* found =
        static_cast<const Word*>(handle.global.load(std::memory_order_acquire));
    if (found != nullptr) return LoadWord(*found);
  }
  return ReadWordSlow(handle);
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Word ReadWord(const Handle& handle) {
  const Word bits = handle.word.load(std::memory_order_acquire);
  return ABSL_PREDICT_FALSE(IsMarker(bits)) ? FollowMarker(handle, bits) : bits;
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Lease& OpenView(const Handle& handle) {
  const Word marker = handle.word.load(std::memory_order_acquire);
  const CachedPointer* table = ThisThreadsTable();
  auto* const lease = ABSL_PREDICT_TRUE(marker < EndOf(table))
                          ? static_cast<Lease*>(PointerAt(table, marker))
                          : nullptr;
  if (ABSL_PREDICT_TRUE(lease != nullptr) &&
      ABSL_PREDICT_TRUE(lease->global == handle.global.load())) {
    lease->Open();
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
T ReadAs(Entry& entry, Overrides overrides) {
  if constexpr (kIsScalar<T>) {
    return FromWord<T>(ReadWord(entry, overrides));
  } else {
    return ViewRep<T>(OpenView(entry, overrides)).get();
  }
}

// Returns the option's word in `layers`, which may be null. Returns null if the
// read must give the process-wide value instead.
const Word* FindWordIn(const LayerSet* layers, Entry& entry);

// Returns the value behind a word that is not a scalar.
const Value& ValueAt(Word word);

// Reads from a snapshot.
template <typename T>
T ReadFrom(const LayerSet* layers, Entry& entry) {
  const Word* found = FindWordIn(layers, entry);
  if (found == nullptr) return ReadAs<T>(entry, Overrides::kIgnore);
  if constexpr (kIsScalar<T>) {
    return FromWord<T>(*found);
  } else {
    return Decode<T>(ValueAt(*found));
  }
}

KNOBS_INTERNAL_END
