// Keeps a string, list or class alive for the views of it.

#pragma once

#include <atomic>
#include <cstdint>

#include "absl/base/optimization.h"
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

KNOBS_INTERNAL_END
