// The locks that guard options. A thread takes them in this order, and none
// twice:
//
//   1. commit_mutex
//   2. flags_mutex
//   3. the lock of Abseil's flag registry, under which Abseil calls knobs
//   4. registry_mutex

#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "absl/base/thread_annotations.h"
#include "base/os/os.h"

KNOBS_INTERNAL_BEGIN

using Clock = std::chrono::steady_clock;

// From SetWaitHook. It goes around Mutex::Wait, and a wait for commit_mutex.
inline std::atomic<void (*)(const std::function<void()>&)> wait_hook{nullptr};

// This mutex needs no constructor or destructor to run, so it works before and
// after main. absl::Mutex is not used because ThreadSanitizer cannot see into a
// packaged Abseil.
class ABSL_LOCKABLE Mutex {
 public:
  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { os::Lock(mutex_); }
  bool TryLock() ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) {
    return os::TryLock(mutex_);
  }
  void Unlock() ABSL_UNLOCK_FUNCTION() { os::Unlock(mutex_); }

  // Releases the mutex until another thread calls WakeAll, or until `deadline`,
  // or spuriously. A thread cannot be cancelled here.
  using Deadline = std::optional<Clock::time_point>;
  void Wait(Deadline deadline) ABSL_EXCLUSIVE_LOCKS_REQUIRED(this);
  void WakeAll() { os::WakeAll(condition_); }

  // In a forked child, these forget the waiters or the holder among the threads
  // that were left behind.
  void ForgetWaiters() { condition_ = {}; }
  void ForgetHolder() { mutex_ = {}; }

 private:
  os::Mutex mutex_;
  os::Condition condition_;
};

class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex)
      : mutex_(mutex) {
    mutex.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  ~MutexLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  Mutex& mutex_;
};

// Serializes writers. Checks and rules run under it. A read never takes
// it, so a slow check delays only other writers.
extern Mutex commit_mutex;

// Holds commit_mutex, and lets a forked child tell whether its one thread does.
class ABSL_SCOPED_LOCKABLE CommitLock {
 public:
  CommitLock() ABSL_EXCLUSIVE_LOCK_FUNCTION(commit_mutex);
  CommitLock(const CommitLock&) = delete;
  ~CommitLock() ABSL_UNLOCK_FUNCTION();

  static bool HeldByThisThread();
};

// Guards the state of files/ and flags/, and the registration of options as
// Abseil flags.
KNOBS_INTERNAL_EXPORTED extern Mutex flags_mutex
    ABSL_ACQUIRED_AFTER(commit_mutex);

// Guards the registry, every option's state and the links in tasks' stacks. It
// is held only briefly. Never run the user's code under it, which includes
// formatting an enum and dropping the last reference to a layer.
KNOBS_INTERNAL_EXPORTED extern Mutex registry_mutex
    ABSL_ACQUIRED_AFTER(commit_mutex, flags_mutex);

// Makes other threads' forks wait while it lives. It covers each use of an
// adopted flag, whose lock a child could never take if a thread that was left
// behind had it, and the writing of a commit's flags, of which a child should
// have all or none. A flag's OnUpdate may wait for the forking thread, so a
// fork waits for at most two seconds.
class DelayFork {
 public:
  DelayFork() ABSL_LOCKS_EXCLUDED(registry_mutex);
  DelayFork(const DelayFork&) = delete;
  ~DelayFork() ABSL_LOCKS_EXCLUDED(registry_mutex);

  // Lets a waiting fork go first. Under commit_mutex it is too late for that.
  static void YieldToFork() ABSL_LOCKS_EXCLUDED(commit_mutex, registry_mutex);

  // For the fork handlers. The first takes both locks, and the second frees
  // them.
  static void BeginFork()
      ABSL_EXCLUSIVE_LOCK_FUNCTION(flags_mutex, registry_mutex);
  static void EndFork(bool in_child)
      ABSL_UNLOCK_FUNCTION(flags_mutex, registry_mutex);
};

struct LockHolder;

// Lets one thread at a time do slow work, such as running the user's code,
// while registry_mutex is free.
//
// It is a mutex with deadlock detection: a wait that could never end is
// refused. It also becomes free if its thread exits or a fork leaves that
// thread behind.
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

// One lives while a flag library calls knobs, or a validator, under its own
// lock.
class FlagLibraryScope {
 public:
  FlagLibraryScope();
  FlagLibraryScope(const FlagLibraryScope&) = delete;
  ~FlagLibraryScope();

  static bool IsOnThisThread();
};

KNOBS_INTERNAL_END
