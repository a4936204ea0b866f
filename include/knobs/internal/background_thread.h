// A thread of knobs' own, which watches files or etcd.

#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// The thread blocks signals, so it takes none that the program expects on
// another. It takes no lock of the registry's outside RunUserCode.
class BackgroundThread {
 public:
  // Runs `body` on a new thread. Dropping the result stops the thread and waits
  // for it, unless the thread is this one, may be waiting for this one, or was
  // left behind by a fork. If `body` blocks other than in Sleep, `interrupt`
  // must wake it.
  static absl::StatusOr<std::shared_ptr<void>> Start(
      std::function<void(BackgroundThread&)> body,
      std::function<void()> interrupt = nullptr);

  // Returns false, at once, when the thread is to stop.
  virtual bool Sleep(std::chrono::nanoseconds time) = 0;

  virtual bool stopped() const = 0;

  // Calls `work`, unless the thread is to stop. An exception becomes a warning.
  virtual void RunUserCode(const std::function<void()>& work) = 0;

 protected:
  ~BackgroundThread() = default;
};

// Calls `work`. On a BackgroundThread, where no code of the program's could
// catch an exception, this returns an error for one.
absl::Status CatchInBackground(const std::function<void()>& work);

KNOBS_INTERNAL_END
