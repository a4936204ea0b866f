// A thread of knobs' own, which sleeps between rounds of work.

#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "base/turn.h"

KNOBS_INTERNAL_BEGIN

// The thread blocks signals, so it takes none that the program expects on
// another. It takes no lock of the registry's outside RunUserCode.
class BackgroundThread {
 public:
  // Runs `body` on a new thread. Dropping the result stops the thread and waits
  // for it, unless the thread is this one, may be waiting for this one, or was
  // left behind by a fork.
  static absl::StatusOr<std::shared_ptr<void>> Start(
      std::function<void(BackgroundThread&)> body);

  // Returns false, at once, when the thread is to stop.
  bool Sleep(Clock::duration time);

  bool stopped() const { return stopped_; }

  // Calls `work`, unless the thread is to stop. An exception becomes a warning.
  void RunUserCode(const std::function<void()>& work);

 private:
  static void* Main(void* owner);
  void Stop();

  std::function<void(BackgroundThread&)> body_;
  pthread_t thread_{};
  pid_t process_ = 0;
  Turn in_user_code_;

  // Mutex::Wait would follow the wall clock, which may be set back.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopped_{false};
};

KNOBS_INTERNAL_END
