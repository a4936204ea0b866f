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

KNOBS_INTERNAL_BEGIN

// The words from `low` to `low + span`. The range may wrap around.
struct WordRange {
  Word low;
  Word span;
};

// Old layers, for the caller to drop after unlocking.
using Garbage = std::shared_ptr<const void>;

// Grows, under registry_mutex, whenever a derived value may have changed on
// some thread: before a commit is published, and before an option's first
// override.
extern std::atomic<uint64_t> values_version;

// True once a derived option is in the fingerprint. Under overrides it may read
// any option, so every commit may then change a fingerprint.
extern std::atomic<bool> fingerprint_has_derived;

// Any thread may call the members that need no lock. This class is the only
// writer of an option's word and of its handles.
class Published {
 public:
  // True if a read needs only to load the word. It is false before the first
  // use, while an error wins, and before a kStartup option is frozen. For an
  // adopted flag it is never true.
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

  // True if every read must reach the compiled library. That holds for a
  // secret, so that knobs knows which checks saw it, and for a derived option.
  bool indirect() const { return (flags_.load() & kIndirect) != 0; }
  void MakeIndirect() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    flags_.fetch_or(kIndirect);
  }

  // True if another option's definition reads this one. Every guard on it is
  // then validated.
  bool has_dependents() const { return (flags_.load() & kHasDependents) != 0; }
  void NoteDependent() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  void AddHandle(const Handle& handle)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Returns a handle whose items have this very type, or null.
  const Handle* HandleOf(const ItemType& type) const
      ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

  // These give readers a new value. Call SetReady next.
  void PublishScalar(Word word) ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  [[nodiscard]] Garbage PublishLayer(LayerPtr layer)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void SetReady(bool is_ready) ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Returns slot(), after giving the option one if it has none.
  uint32_t EnsureSlot() ABSL_LOCKS_EXCLUDED(registry_mutex);

  // Makes takes_overrides() true. Guards in `valid` will skip validation,
  // or with `needs_check` all of it but the check.
  void EnableOverrides(std::optional<WordRange> valid, bool needs_check)
      ABSL_LOCKS_EXCLUDED(registry_mutex);

  // A direct read finds the value in the handle itself, so knobs cannot tell
  // that a definition made it. During a pause no handle holds a value. After
  // it, each option's next reader resumes direct reads, without waiting.
  static void PauseDirectReads() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  static void EndPause() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  bool paused() const {
    return (flags_.load(std::memory_order_relaxed) & kPaused) != 0;
  }
  void TryToResumeDirectReads();

  // For a forked child.
  static void EndOtherThreadsPauses();
  void ForgetCopiers() {
    if (layers_ && layers_->copiers.load() != 0) layers_->copiers.store(0);
  }

 private:
  void MarkHandlesLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void UpdateHandlesLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  static constexpr uint8_t kIndirect = 1;
  static constexpr uint8_t kHasDependents = 4;
  static constexpr uint8_t kPaused = 2;  // A pause took the handles' value.

  static std::atomic<unsigned> pauses_;

  // Writers change these under the lock, and readers load them without it.
  Word word_ = 0;
  std::atomic<uint32_t> slot_{0};
  std::atomic<bool> ready_{false};
  std::atomic<bool> takes_overrides_{false};
  std::atomic<uint8_t> flags_{0};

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
