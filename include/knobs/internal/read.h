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

  void AddView() { Count(opened, 1); }
  void DropView() { Count(closed, -1); }
  void Count(int64_t& owners_count, int64_t views) {
    if (ABSL_PREDICT_TRUE(owner.load(std::memory_order_relaxed) ==
                          ThisThreadsTable())) {
      ++owners_count;
    } else {
      AddShared(views);
    }
  }

  // Both free the lease when it has no view and no owner left.
  void AddShared(int64_t views);
  void Disown();

  Word word = 0;                  // The layer's word.
  const Word* watched = nullptr;  // The lease is stale if *watched != word.
  const void* object = nullptr;   // The layer's C++ object.

  // The owner counts its views as they open and close. With one counter, each
  // view would wait for the store that the last view made.
  int64_t opened = 0;
  int64_t closed = 0;
  std::atomic<const CachedPointer*> owner{ThisThreadsTable()};  // By its table.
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
  // Without this, g++ copies the word to a second register in every read, to
  // keep it for the code below.
  __asm__ volatile("" : "+r"(marker));
  const CachedPointer* table = ThisThreadsTable();
  if (ABSL_PREDICT_TRUE(marker < EndOf(table))) {
    const auto* found = static_cast<const Word*>(PointerAt(table, marker));
    if (ABSL_PREDICT_TRUE(found != nullptr)) return LoadWord(*found);
  } else if (ThisThread().top == nullptr) {
    const Word* found = handle.global.load(std::memory_order_acquire);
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
