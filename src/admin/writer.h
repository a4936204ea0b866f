// The one thread that changes live values, for requests and as they expire.

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "admin/live_values.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN

class LiveWriter {
 public:
  using Result = absl::StatusOr<LiveValues::Changed>;
  using Work = std::function<Result(LiveValues&)>;

  explicit LiveWriter(std::shared_ptr<LiveValues> values)
      : values_(std::move(values)) {}

  const LiveValues& values() const { return *values_; }

  // Runs `work` on the writer's thread, and waits for it. If it cannot begin
  // within a few seconds, it is refused. It must own all that it uses.
  Result Submit(Work work);

  // These two are for BackgroundThread::Start.
  void Run(BackgroundThread& thread);
  void Interrupt();

  // Says that some value has changed, so a refused expiry may now succeed.
  void NoteCommit();

  // Ends every wait in Submit, now and later.
  void Close();

 private:
  struct Job {
    Work work;
    bool has_begun = false;
    std::optional<Result> result{};
  };

  const std::shared_ptr<LiveValues> values_;
  std::mutex mutex_;  // Guards the rest, and the jobs.
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Job>> waiting_;
  bool is_closed_ = false;
  bool has_commit_ = false;  // Since the last try at expiring.
  bool has_overdue_ = false;
};

KNOBS_INTERNAL_END
