// The read path, past the one word that answers most scalar reads.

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

// Reads a scalar whose cell may not be ready: its first use comes here.
Word ReadWordSlow(Cell& cell, Reach reach);

inline Word VisibleWord(const Cell& cell, uint32_t slot, Reach reach) {
  const Overlay* overlay =
      reach == Reach::kThread ? FindOverride(slot) : nullptr;
  return overlay != nullptr ? overlay->word
                            : cell.word.load(std::memory_order_acquire);
}

inline Word ReadWord(Cell& cell, Reach reach) {
  const uint32_t slot = cell.read_slot.load(std::memory_order_acquire);
  if (ABSL_PREDICT_FALSE(slot == kNotReady)) return ReadWordSlow(cell, reach);
  return VisibleWord(cell, slot, reach);
}

// One thread's reference to a box. The thread counts its views in `local`,
// without atomics; a view that strays to another thread, or outlives the
// owner's interest, counts in `shared`.
struct Lease {
  // Keeps `shared` from reaching zero while the lease has an owner.
  static constexpr int64_t kOwned = int64_t{1} << 62;

  bool IsMine() const {
    return owner.load(std::memory_order_relaxed) == &this_thread;
  }
  void AddView() {
    if (ABSL_PREDICT_TRUE(IsMine())) {
      ++local;
    } else {
      AddShared(1);
    }
  }
  void DropView() {
    if (ABSL_PREDICT_TRUE(IsMine())) {
      --local;
    } else {
      AddShared(-1);
    }
  }

  // Both free the lease when no view and no owner is left.
  void AddShared(int64_t views);
  void Disown();

  Word word = 0;
  const void* object = nullptr;
  int64_t local = 0;
  std::atomic<const ThreadState*> owner{&this_thread};
  std::atomic<int64_t> shared{kOwned};
  std::shared_ptr<const Box> box;
};

// Both add a view to this thread's lease on the option's value, and return it.
Lease& RenewLease(Cell& cell, Reach reach);

inline Lease& OpenView(Cell& cell, Reach reach) {
  const uint32_t slot = cell.read_slot.load(std::memory_order_acquire);
  if (ABSL_PREDICT_TRUE(slot < this_thread.slot_count)) {
    Lease* lease = this_thread.slots[slot].lease;
    if (ABSL_PREDICT_TRUE(lease != nullptr &&
                          lease->word == VisibleWord(cell, slot, reach))) {
      ++lease->local;
      return *lease;
    }
  }
  return RenewLease(cell, reach);
}

// Keeps an option's value, as it was when read, alive and unchanged.
template <typename T>
class Pinned {
 public:
  Pinned(Cell& cell, Reach reach) : lease_(&OpenView(cell, reach)) {}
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
  Pinned(Cell& cell, Reach reach)
      : value_(FromWord<T>(ReadWord(cell, reach))) {}

  const T& get() const { return value_; }

 private:
  T value_;
};

template <typename T>
T ReadCell(Cell& cell, Reach reach) {
  return Pinned<T>(cell, reach).get();
}

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_READ_H_
