// What readers see of an option without a lock. docs/architecture.md gives the
// reason for each memory order.

#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/locks.h"
#include "knobs/internal/handle.h"
#include "option/layer.h"

KNOBS_INTERNAL_BEGIN

// The words from `low` to `low + span`. The range may wrap round.
struct WordRange {
  Word low;
  Word span;
};

// Any thread may call the members that need no lock. This class is the only
// writer of an option's word and of its handles.
class Published {
 public:
  // True if a read needs only to load the word. It is false before the first
  // use, while an error wins, and before a kStartup option is latched.
  bool ready() const { return ready_.load(std::memory_order_acquire); }

  // The process-wide value. Read it with LoadWord, once ready() has been true.
  const Word& word() const { return word_; }

  // Returns the layer behind word() without waiting. Not for a scalar.
  LayerPtr CopyLayer();

  // The option's index in each thread's tables, or 0 if it has none yet.
  uint32_t slot() const { return slot_.load(); }

  // True once every handle sends its readers to the per-thread table.
  bool takes_overrides() const {
    return takes_overrides_.load(std::memory_order_acquire);
  }

  void AddHandle(const Handle& handle)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Gives readers `layer`, or leaves the value alone if that is null. Returns
  // the layer that it replaces, for the caller to drop after unlocking.
  [[nodiscard]] LayerPtr Publish(LayerPtr layer, bool is_ready)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Returns slot(), after giving the option one if it has none.
  uint32_t EnsureSlot() ABSL_LOCKS_EXCLUDED(registry_mutex);

  // Makes takes_overrides() true. Guards in `valid` will skip validation.
  void EnableOverrides(std::optional<WordRange> valid)
      ABSL_LOCKS_EXCLUDED(registry_mutex);

 private:
  void UpdateHandlesLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Writers change these under the lock, and readers load them without it.
  Word word_ = 0;
  std::atomic<uint32_t> slot_{0};
  std::atomic<bool> ready_{false};
  std::atomic<bool> takes_overrides_{false};

  std::atomic<int> copiers_{0};  // The number of threads in CopyLayer.

  LayerPtr layer_ ABSL_GUARDED_BY(registry_mutex);  // Its word is `word_`.
  const Handle* handles_ ABSL_GUARDED_BY(registry_mutex) = nullptr;
  std::optional<WordRange> valid_ ABSL_GUARDED_BY(registry_mutex);
};

KNOBS_INTERNAL_END
