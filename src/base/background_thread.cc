#include "base/background_thread.h"

#include <unistd.h>

#include <csignal>
#include <exception>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/platform.h"

KNOBS_INTERNAL_BEGIN

using ThreadOwner = std::shared_ptr<BackgroundThread>;

absl::StatusOr<std::shared_ptr<void>> BackgroundThread::Start(
    std::function<void(BackgroundThread&)> body) {
  const auto self = std::make_shared<BackgroundThread>();
  self->body_ = std::move(body);
  self->process_ = getpid();

  // The thread's own reference is never dropped in a forked child. There, the
  // condition's destructor would wait for ever for a sleeper that is gone.
  auto* owner = new ThreadOwner(self);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  // A fault in the user's code must still reach the program's crash handler.
  for (const int fault :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT})
    sigdelset(&all, fault);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const int error = pthread_create(&self->thread_, nullptr, &Main, owner);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error == 0)
    return std::shared_ptr<void>(nullptr,
                                 [self](void* /*unused*/) { self->Stop(); });
  delete owner;
  return About("cannot start a thread", ErrnoStatus(error));
}

void* BackgroundThread::Main(void* owner) {
  const std::unique_ptr<ThreadOwner> self(static_cast<ThreadOwner*>(owner));
  (*self)->body_(**self);
  return nullptr;
}

bool BackgroundThread::Sleep(Clock::duration time) {
  std::unique_lock<std::mutex> lock(mutex_);
  return !wake_.wait_for(lock, time, [this] { return stopped(); });
}

void BackgroundThread::RunUserCode(const std::function<void()>& work) {
  {
    const MutexLock lock(registry_mutex);
    if (stopped()) return;
    in_user_code_.Take();
  }
  const absl::Cleanup release = [this] {
    const MutexLock lock(registry_mutex);
    in_user_code_.Release();
  };
#ifdef __cpp_exceptions
  try {
    work();
  } catch (...) {
    if (std::current_exception() == nullptr) throw;  // The thread is exiting.
    Warn("a check, rule or callback threw an exception on a thread of knobs");
  }
#else
  work();
#endif
}

void BackgroundThread::Stop() {
  stopped_ = true;
  if (getpid() != process_) return;
  {
    const std::lock_guard<std::mutex> sleeper_is_waiting_or_will_see(mutex_);
    wake_.notify_all();
  }
  bool can_wait = false;
  {
    const MutexLock lock(registry_mutex);
    // The thread may be waiting for the commit that this thread is making.
    can_wait = CommitLock::HeldByThisThread() ? !in_user_code_.taken()
                                              : in_user_code_.WaitUntilFree();
  }
  if (can_wait) {
    const NoCancellation in_a_destructor;
    pthread_join(thread_, nullptr);
  } else {
    pthread_detach(thread_);
  }
}

KNOBS_INTERNAL_END
