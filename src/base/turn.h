// Lets one thread at a time do slow work, such as the user's, with no lock
// held.

#pragma once

#include "base/locks.h"

KNOBS_INTERNAL_BEGIN

struct TurnTaker;

// A turn is like a mutex, with two differences. A wait that could never end is
// refused. And a turn becomes free if its thread exits or a fork leaves it
// behind.
class Turn {
 public:
  bool taken() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return holder_ != nullptr;
  }

  // Waits until the turn is free, and says whether it is. This returns false at
  // once if this thread has the turn, or if the thread that has it is waiting
  // for this one, directly or through others.
  bool WaitUntilFree(Mutex::Deadline deadline = {})
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // The turn must be free.
  void Take() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void Release() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // For a forked child.
  static void ReleaseOtherThreads()
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

 private:
  bool WaitsForThisThread(bool count_timed_waits) const
      ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);
  static void ReleaseAll(bool of_this_thread)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  static void ReleaseThisThread();

  const TurnTaker* holder_ ABSL_GUARDED_BY(registry_mutex) = nullptr;
  Turn* next_taken_ ABSL_GUARDED_BY(registry_mutex) = nullptr;
};

KNOBS_INTERNAL_END
