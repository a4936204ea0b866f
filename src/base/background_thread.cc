#include "knobs/internal/background_thread.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/locks.h"
#include "base/warnings.h"

KNOBS_INTERNAL_BEGIN
namespace {

thread_local bool is_background_thread = false;

class StoppableThread final : public BackgroundThread {
 public:
  StoppableThread(std::function<void(BackgroundThread&)> body,
                  std::function<void()> interrupt)
      : body_(std::move(body)), interrupt_(std::move(interrupt)) {}

  // The thread's own reference is never dropped in a forked child. There, the
  // condition's destructor would wait for ever for a sleeper that is gone.
  static absl::Status Create(const std::shared_ptr<StoppableThread>& self) {
    absl::StatusOr<os::EndThread> end = os::StartThread([self] {
      is_background_thread = true;
      self->body_(*self);
    });
    if (!end.ok()) return About("cannot start a thread", end.status());
    self->end_ = *std::move(end);
    return absl::OkStatus();
  }

  bool Sleep(std::chrono::nanoseconds time) override {
    std::unique_lock<std::mutex> lock(mutex_);
    return !wake_.wait_for(lock, time, [this] { return stopped(); });
  }

  bool stopped() const override { return stopped_; }

  void RunUserCode(const std::function<void()>& work) override {
    {
      const MutexLock lock(registry_mutex);
      if (stopped()) return;
      in_user_code_.Take();
    }
    const absl::Cleanup release = [this] {
      const MutexLock lock(registry_mutex);
      in_user_code_.Release();
    };
    WarnUnlessOk(CatchInBackground(work));
  }

  void Stop() {
    const NoCancellation no_cancellation;
    stopped_ = true;
    if (os::ProcessId() != process_) return;
    {
      const std::lock_guard<std::mutex> sleeper_is_waiting_or_will_see(mutex_);
      wake_.notify_all();
    }
    if (interrupt_) interrupt_();
    end_(/*wait=*/WaitForUserCode());
  }

 private:
  // Returns false if the wait might never end.
  bool WaitForUserCode() {
    const MutexLock lock(registry_mutex);
    // The thread may be waiting for the commit that this thread is making.
    return CommitLock::HeldByThisThread() ? !in_user_code_.taken()
                                          : in_user_code_.WaitUntilFree();
  }

  const std::function<void(BackgroundThread&)> body_;
  const std::function<void()> interrupt_;
  const uint64_t process_ = os::ProcessId();
  os::EndThread end_;
  WorkLock in_user_code_;

  // Mutex::Wait would follow the wall clock, which may be set back.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopped_{false};
};

}  // namespace

absl::StatusOr<std::shared_ptr<void>> BackgroundThread::Start(
    std::function<void(BackgroundThread&)> body,
    std::function<void()> interrupt) {
  const auto thread =
      std::make_shared<StoppableThread>(std::move(body), std::move(interrupt));
  if (absl::Status status = StoppableThread::Create(thread); !status.ok())
    return status;
  return std::shared_ptr<void>(nullptr,
                               [thread](void* /*unused*/) { thread->Stop(); });
}

absl::Status CatchInBackground(const std::function<void()>& work) {
#ifdef __cpp_exceptions
  if (is_background_thread) {
    try {
      work();
      return absl::OkStatus();
    } catch (...) {
      if (std::current_exception() == nullptr) throw;  // The thread is exiting.
      return Error(
          absl::StatusCode::kUnknown,
          "a check, rule or callback threw an exception on a thread of knobs");
    }
  }
#endif
  work();
  return absl::OkStatus();
}

KNOBS_INTERNAL_END
