// Lets one thread at a time do slow work, such as running the user's code,
// while registry_mutex is free.

#pragma once

#include "base/locks.h"

KNOBS_INTERNAL_BEGIN

struct LockHolder;

// A mutex with deadlock detection: a wait that could never end is refused. It
// also becomes free if its thread exits or a fork leaves that thread behind.
class WorkLock {
 public:
  bool taken() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return holder_ != nullptr;
  }

  // Waits until the lock is free, and says whether it is. This returns false at
  // once if this thread has the lock, or if the thread that has it is waiting
  // for this one, directly or through others.
  bool WaitUntilFree(Mutex::Deadline deadline = {})
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // The lock must be free.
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

  const LockHolder* holder_ ABSL_GUARDED_BY(registry_mutex) = nullptr;
  WorkLock* next_taken_ ABSL_GUARDED_BY(registry_mutex) = nullptr;
};

KNOBS_INTERNAL_END
