// The read path. docs/architecture.md gives the argument for its memory orders.

#ifndef KNOBS_INTERNAL_READ_H_
#define KNOBS_INTERNAL_READ_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/base/optimization.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/thread_state.h"
#include "knobs/internal/traits.h"

namespace knobs::internal {

enum class Reach : uint8_t { kThread, kProcess };

// Out of line: these read a scalar in any state, and set its shortcut.
Word ReadWord(Entry& entry, Reach reach);
Word ReadWordSlow(const Handle& handle);

template <typename Target>
ABSL_ATTRIBUTE_ALWAYS_INLINE inline Target* ShortcutAt(Word marker) {
  const auto slot = static_cast<uint32_t>(marker);
  return ABSL_PREDICT_TRUE(slot < this_thread.slot_count)
             ? static_cast<Target*>(this_thread.shortcuts[slot])
             : nullptr;
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Word ReadWord(const Handle& handle) {
  const Word word = handle.word.load(std::memory_order_acquire);
  if (ABSL_PREDICT_TRUE(!IsMarker(word))) return word;
  const Word* source = ShortcutAt<const Word>(word);
  return ABSL_PREDICT_TRUE(source != nullptr) ? LoadWord(*source)
                                              : ReadWordSlow(handle);
}

// One thread's reference to a box. The thread counts its views without atomics;
// a view that strays to another thread, or outlives the owner's interest,
// counts in `shared`.
struct alignas(kCacheLine) Lease {
  // Keeps `shared` from reaching zero while the lease has an owner.
  static constexpr int64_t kOwned = int64_t{1} << 62;

  bool IsMine() const {
    return owner.load(std::memory_order_relaxed) == &this_thread;
  }
  void AddView() {
    if (ABSL_PREDICT_TRUE(IsMine())) {
      ++opened;
    } else {
      AddShared(1);
    }
  }
  void DropView() {
    if (ABSL_PREDICT_TRUE(IsMine())) {
      ++closed;
    } else {
      AddShared(-1);
    }
  }

  // Both free the lease when no view and no owner is left.
  void AddShared(int64_t views);
  void Disown();

  Word word = 0;
  const Word* source = nullptr;  // Current while this still holds `word`.
  const void* object = nullptr;
  // Two counts, so that neither waits for the other's store.
  int64_t opened = 0;
  int64_t closed = 0;
  std::atomic<const ThreadState*> owner{&this_thread};
  std::atomic<int64_t> shared{kOwned};
  std::shared_ptr<const Box> box;
};

// Adds a view to this thread's lease on the option's value, and returns that.
Lease& OpenView(Entry& entry, Reach reach);

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Lease& OpenView(const Handle& handle) {
  Lease* lease = ShortcutAt<Lease>(handle.word.load(std::memory_order_acquire));
  if (ABSL_PREDICT_TRUE(lease != nullptr) &&
      ABSL_PREDICT_TRUE(lease->word == LoadWord(*lease->source))) {
    ++lease->opened;
    return *lease;
  }
  return OpenView(handle.entry(), Reach::kThread);
}

// Keeps an option's value, as it was when read, alive and unchanged.
template <typename T>
class Pinned {
 public:
  explicit Pinned(const Handle& handle) : lease_(&OpenView(handle)) {}
  Pinned(Entry& entry, Reach reach) : lease_(&OpenView(entry, reach)) {}
  Pinned(const Pinned& other) noexcept : lease_(other.lease_) {
    lease_->AddView();
  }
  Pinned& operator=(Pinned other) noexcept {
    std::swap(lease_, other.lease_);
    return *this;
  }
  ~Pinned() { lease_->DropView(); }

  const T& get() const { return *static_cast<const T*>(lease_->object); }

 private:
  Lease* lease_;
};

template <Scalar T>
class Pinned<T> {
 public:
  explicit Pinned(const Handle& handle)
      : value_(FromWord<T>(ReadWord(handle))) {}
  Pinned(Entry& entry, Reach reach)
      : value_(FromWord<T>(ReadWord(entry, reach))) {}

  const T& get() const { return value_; }

 private:
  T value_;
};

template <typename T>
T ReadEntry(Entry& entry, Reach reach) {
  return Pinned<T>(entry, reach).get();
}

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_READ_H_
