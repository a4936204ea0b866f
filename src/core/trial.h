// Writes the flags of a library such as gflags, before their commit takes
// effect.
//
// Such a library runs a validator only by setting the flag, and does so under a
// lock that it also holds when it calls knobs. So a commit that changes such
// flags first finds their winners, then lets go of its own locks to set them,
// and then runs again. If it fails, they are put back. They are not written
// until start-up ends, so no validator sees a value that a flag will hide.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "base/locks.h"
#include "core/drafts.h"

KNOBS_INTERNAL_BEGIN

class Trial {
 public:
  // The commit ends start-up for the ids below `ids`. If it `is_forced`, as a
  // saver's is, no validator can refuse it.
  Trial(uint32_t ids, bool is_forced) : ids_(ids), is_forced_(is_forced) {}
  Trial(const Trial&) = delete;
  ~Trial() {
    if (turn_.has_value()) End(/*undo=*/true);
  }

  // True if the flags have what these settled drafts need. Otherwise call Run.
  bool Covers(Drafts& drafts);

  // Sets the flags that Covers found, if any.
  absl::Status Run() ABSL_LOCKS_EXCLUDED(commit_mutex, registry_mutex) {
    return std::exchange(is_due_, false) ? RunAgain() : absl::OkStatus();
  }

  // Call this once the commit has taken effect.
  void Keep() {
    if (turn_.has_value()) End(/*undo=*/false);
  }

 private:
  struct Write {
    LayerPtr winner;
    std::shared_ptr<const LastSeen> before;
    bool has_validator = false;
  };

  bool NeedsWrite(const Draft& draft) const;
  absl::Status RunAgain();
  absl::Status Set(const Write& write);
  void End(bool undo);

  const uint32_t ids_;
  const bool is_forced_;
  bool is_due_ = false;
  std::vector<Write> wanted_;
  std::map<const Entry*, Write> set_;
  std::shared_ptr<void> saver_;
  std::optional<DelayFork> turn_;  // One trial runs at a time.
};

KNOBS_INTERNAL_END
