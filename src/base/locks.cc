#include "base/locks.h"

#include "absl/base/attributes.h"
#include "absl/time/time.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN

ABSL_CONST_INIT Mutex commit_mutex;
ABSL_CONST_INIT Mutex flags_mutex;
ABSL_CONST_INIT Mutex registry_mutex;

static thread_local bool holds_commit_mutex = false;

void Mutex::Wait(Deadline deadline) {
  const NoCancellation no_cancellation;
  if (deadline.has_value()) {
    const timespec until =
        absl::ToTimespec(absl::FromChrono(std::chrono::system_clock::now()) +
                         absl::FromChrono(*deadline - Clock::now()));
    pthread_cond_timedwait(&condition_, &mutex_, &until);
  } else {
    pthread_cond_wait(&condition_, &mutex_);
  }
}

CommitLock::CommitLock() {
  commit_mutex.Lock();
  holds_commit_mutex = true;
}

CommitLock::~CommitLock() {
  holds_commit_mutex = false;
  commit_mutex.Unlock();
}

bool CommitLock::HeldByThisThread() { return holds_commit_mutex; }

KNOBS_INTERNAL_END
