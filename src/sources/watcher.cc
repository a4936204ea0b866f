// The watcher compares contents, not sizes and times. A change may keep both,
// and a network mount may cache them.

#include "sources/watcher.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/background_thread.h"
#include "base/errors.h"
#include "base/platform.h"
#include "sources/reload.h"

KNOBS_INTERNAL_BEGIN
namespace {

void WarnOfOutcome(const absl::StatusOr<Outcome>& outcome) {
  if (!outcome.ok())
    return WarnUnlessOk(About("the files were not reloaded", outcome.status()));
  if (!outcome->needs_restart.empty())
    Warn(Cat("a restart is needed to change ",
             Join(outcome->needs_restart, ", ")));
}

class Watcher {
 public:
  Watcher(Clock::duration period, ReloadListener listener)
      : period_(period), listener_(std::move(listener)) {}

  void operator()(BackgroundThread& thread) {
    do {
      if (list_.version != sources_version) list_ = FileList::Now();
      if (list_.hashes == tried_) behind_ = false;
      const FileReading reading = FileReading::Of(list_);
      const bool held_still =
          std::exchange(last_seen_, reading.hashes) == reading.hashes;
      if (held_still && IsNews(reading))
        thread.RunUserCode([&] { Reload(reading, thread); });
    } while (thread.Sleep(period_));
  }

 private:
  using Hashes = std::vector<size_t>;

  // A refused change is tried once. Files that are mended to what is in force
  // are news too, or their error would be the last word.
  bool IsNews(const FileReading& reading) const {
    return (reading.hashes != list_.hashes || behind_) &&
           (reading.hashes != tried_ || list_.hashes != in_force_then_);
  }

  void Reload(const FileReading& reading, const BackgroundThread& thread) {
    const bool is_repeat =
        std::exchange(tried_, reading.hashes) == reading.hashes;
    in_force_then_ = list_.hashes;
    behind_ = true;
    const std::optional<absl::StatusOr<Outcome>> outcome =
        CommitReading(list_, reading);
    if (!outcome.has_value()) return tried_.clear();
    const bool was_refused = std::exchange(refused_, !outcome->ok());
    // A secret that waits for a restart never matches what is in force.
    if (is_repeat && refused_ == was_refused &&
        (refused_ || (*outcome)->changed.empty()))
      return;
    if (!thread.stopped()) listener_(*outcome);
  }

  Clock::duration period_;
  ReloadListener listener_;
  FileList list_;
  Hashes last_seen_;

  // These describe the last attempt to reload.
  Hashes tried_;
  Hashes in_force_then_;
  bool refused_ = false;
  bool behind_ = false;  // Some of what it read is not in force.
};

}  // namespace

Subscription StartWatcher(absl::Duration period, ReloadListener listener) {
  if (!listener) listener = &WarnOfOutcome;
  period = std::clamp(period, absl::Milliseconds(1), absl::Hours(24));
  absl::StatusOr<std::shared_ptr<void>> thread = BackgroundThread::Start(
      Watcher(absl::ToChronoNanoseconds(period), listener));
  if (thread.ok()) return Access::Make<Subscription>(*std::move(thread));
  listener(thread.status());
  return {};
}

KNOBS_INTERNAL_END
