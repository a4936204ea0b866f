#include "base/locks.h"

#include <atomic>
#include <utility>

#include "absl/base/attributes.h"
#include "base/thread_exit.h"
#include "knobs/internal/support.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN

ABSL_CONST_INIT Mutex commit_mutex;
ABSL_CONST_INIT Mutex flags_mutex;
ABSL_CONST_INIT Mutex registry_mutex;

static thread_local bool holds_commit_mutex = false;
static thread_local int flag_library_scopes = 0;
// Newest first.
static WorkLock* held_locks ABSL_GUARDED_BY(registry_mutex) = nullptr;

static int fork_delays ABSL_GUARDED_BY(registry_mutex) = 0;
static thread_local int this_threads_fork_delays = 0;
static std::atomic<int> forks_waiting{0};  // It changes under registry_mutex.

static void WaitThroughHook(const std::function<void()>& wait) {
  const auto hook = wait_hook.load();
  hook != nullptr ? hook(wait) : wait();
}

// This unlocks before the hook takes its own lock again, whose holder may need
// this mutex.
void Mutex::Wait(Deadline deadline) {
  const NoCancellation no_cancellation;
  WaitThroughHook([&] {
    os::Wait(condition_, mutex_,
             deadline ? std::optional(*deadline - Clock::now()) : std::nullopt);
    os::Unlock(mutex_);
  });
  os::Lock(mutex_);
}

CommitLock::CommitLock() ABSL_NO_THREAD_SAFETY_ANALYSIS {
  if (!commit_mutex.TryLock())
    WaitThroughHook(
        []() ABSL_NO_THREAD_SAFETY_ANALYSIS { commit_mutex.Lock(); });
  holds_commit_mutex = true;
}

CommitLock::~CommitLock() {
  holds_commit_mutex = false;
  commit_mutex.Unlock();
}

bool CommitLock::HeldByThisThread() { return holds_commit_mutex; }

DelayFork::DelayFork() {
  if (!holds_commit_mutex) YieldToFork();
  const MutexLock lock(registry_mutex);
  ++fork_delays;
  ++this_threads_fork_delays;
}

DelayFork::~DelayFork() {
  const MutexLock lock(registry_mutex);
  --fork_delays;
  --this_threads_fork_delays;
  registry_mutex.WakeAll();
}

void DelayFork::YieldToFork() {
  // The fork may be waiting for a thread that needs the flag library's lock.
  if (forks_waiting.load() == 0 || this_threads_fork_delays > 0 ||
      FlagLibraryScope::IsOnThisThread())
    return;
  const MutexLock lock(registry_mutex);
  while (forks_waiting.load() != 0) registry_mutex.Wait({});
}

void DelayFork::BeginFork() {
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
  flags_mutex.Lock();
  registry_mutex.Lock();
  ++forks_waiting;
  while (fork_delays > this_threads_fork_delays && Clock::now() < deadline) {
    flags_mutex.Unlock();
    registry_mutex.Wait(deadline);
    registry_mutex.Unlock();
    flags_mutex.Lock();
    registry_mutex.Lock();
  }
}

void DelayFork::EndFork(bool in_child) {
  forks_waiting = in_child ? 0 : forks_waiting - 1;
  if (in_child) fork_delays = this_threads_fork_delays;
  registry_mutex.WakeAll();
  registry_mutex.Unlock();
  flags_mutex.Unlock();
}

bool WorkLock::WaitsForThisThread(bool count_timed_waits) const {
  // Other threads may wait in a circle until a deadline, so the walk takes only
  // as many steps as there are taken locks.
  const WorkLock* lock = this;
  for (const WorkLock* step = held_locks; step != nullptr;
       step = step->next_taken_) {
    if (lock == nullptr || !lock->taken()) break;
    if (lock->holder_ == &ThisThread().lock_holder) return true;
    if (lock->holder_->has_deadline && !count_timed_waits) break;
    lock = lock->holder_->waiting_for;
  }
  return false;
}

bool WorkLock::WaitUntilFree(Mutex::Deadline deadline) {
  LockHolder& self = ThisThread().lock_holder;
  while (taken()) {
    if (WaitsForThisThread(deadline.has_value()) ||
        (deadline.has_value() && *deadline <= Clock::now())) {
      return false;
    }
    self.waiting_for = this;
    self.has_deadline = deadline.has_value();
    registry_mutex.Wait(deadline);
    self.waiting_for = nullptr;
  }
  return true;
}

void WorkLock::Take() {
  // Without exceptions, a cancelled thread runs no destructors.
  AtThreadExit(&ReleaseThisThread);
  holder_ = &ThisThread().lock_holder;
  next_taken_ = std::exchange(held_locks, this);
}

void WorkLock::Release() {
  WorkLock** link = &held_locks;
  while (*link != this) link = &(*link)->next_taken_;
  *link = next_taken_;
  holder_ = nullptr;
  registry_mutex.WakeAll();
}

void WorkLock::ReleaseAll(bool of_this_thread) {
  for (WorkLock* lock = held_locks; lock != nullptr; lock = lock->next_taken_) {
    if ((lock->holder_ == &ThisThread().lock_holder) == of_this_thread)
      lock->Release();
  }
}

void WorkLock::ReleaseOtherThreads() { ReleaseAll(/*of_this_thread=*/false); }

void WorkLock::ReleaseThisThread() {
  const MutexLock guard(registry_mutex);
  ReleaseAll(/*of_this_thread=*/true);
}

FlagLibraryScope::FlagLibraryScope() { ++flag_library_scopes; }
FlagLibraryScope::~FlagLibraryScope() { --flag_library_scopes; }
bool FlagLibraryScope::IsOnThisThread() { return flag_library_scopes > 0; }

KNOBS_INTERNAL_END
