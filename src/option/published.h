// What readers see of an option without a lock. docs/architecture.md gives the
// reason for each memory order.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/locks.h"
#include "knobs/internal/handle.h"
#include "option/layer.h"

KNOBS_INTERNAL_BEGIN

// The words from `low` to `low + span`. The range may wrap round.
struct WordRange {
  Word low;
  Word span;
};

// Old layers, for the caller to drop after unlocking.
using Garbage = std::shared_ptr<const void>;

// Any thread may call the members that need no lock. This class is the only
// writer of an option's word and of its handles.
class Published {
 public:
  // True if a read needs only to load the word. It is false before the first
  // use, while an error wins, and before a kStartup option is latched. For an
  // adopted flag it is never true.
  bool ready() const { return ready_.load(std::memory_order_acquire); }

  // The process-wide value. Read it with LoadWord, once ready() has been true.
  const Word& word() const { return word_; }

  // The same for the value of a scalar that other options' defaults see.
  const Word& word_for_defaults() const { return word_for_defaults_; }

  // Returns the layer behind word() without waiting. Not for a scalar.
  LayerPtr CopyLayer();

  // The option's index in each thread's tables, or 0 if it has none yet.
  uint32_t slot() const { return slot_.load(); }

  // True once every handle sends its readers to the per-thread table.
  bool takes_overrides() const {
    return takes_overrides_.load(std::memory_order_acquire);
  }

  // True if a read may have to tell the user's code that it is running in. That
  // holds for a secret, and for every option while direct reads are paused.
  bool watched() const {
    return (reasons_to_watch_.load(std::memory_order_relaxed) |
            pauses_.load(std::memory_order_relaxed)) != 0;
  }
  void MarkSecret() { reasons_to_watch_.fetch_or(kSecret); }

  void AddHandle(const Handle& handle)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  bool HasHandleOf(const ItemType& type) const
      ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

  // These give readers a new value. Call SetReady next.
  void PublishScalar(Word word, Word for_defaults)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  [[nodiscard]] Garbage PublishLayer(LayerPtr layer)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void SetReady(bool is_ready) ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Returns slot(), after giving the option one if it has none.
  uint32_t EnsureSlot() ABSL_LOCKS_EXCLUDED(registry_mutex);

  // Makes takes_overrides() true. Guards in `valid` will skip validation.
  void EnableOverrides(std::optional<WordRange> valid)
      ABSL_LOCKS_EXCLUDED(registry_mutex);

  // A direct read finds the value in the handle itself, and so cannot give a
  // default a value of its own. During a pause no handle holds a value. After
  // it, each option's next reader resumes direct reads, without waiting.
  static void PauseDirectReads() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  static void EndPause() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void TryToResumeDirectReads();

  // For a forked child.
  static void EndOtherThreadsPauses();
  void ForgetCopiers() {
    if (layers_ && layers_->copiers.load() != 0) layers_->copiers.store(0);
  }

 private:
  void MarkHandlesLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void UpdateHandlesLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  static constexpr uint8_t kSecret = 1;
  static constexpr uint8_t kPaused = 2;  // A pause took the handles' value.

  static std::atomic<unsigned> pauses_;

  // Writers change these under the lock, and readers load them without it.
  Word word_ = 0;
  Word word_for_defaults_ = 0;
  std::atomic<uint32_t> slot_{0};
  std::atomic<bool> ready_{false};
  std::atomic<bool> takes_overrides_{false};
  std::atomic<uint8_t> reasons_to_watch_{0};

  // A pause visits only the options in this list.
  bool listed_as_direct_ ABSL_GUARDED_BY(registry_mutex) = false;
  Published* next_direct_ ABSL_GUARDED_BY(registry_mutex) = nullptr;

  // A scalar needs none of this. The pointer is set before the option is first
  // ready, and only `copiers` may be used without the lock.
  struct Layers {
    LayerPtr current;             // Its word is `word_`.
    std::vector<LayerPtr> kept;   // A copier may still be about to use these.
    std::atomic<int> copiers{0};  // The number of threads in CopyLayer.
  };
  std::unique_ptr<Layers> layers_;

  const Handle* handles_ ABSL_GUARDED_BY(registry_mutex) = nullptr;
};

KNOBS_INTERNAL_END
