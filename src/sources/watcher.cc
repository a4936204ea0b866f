// The watcher compares contents, not sizes and times. A change may keep both,
// and a network mount may cache them.

#include "sources/watcher.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/platform.h"
#include "knobs/internal/background_thread.h"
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
      if (list_.version != sources_version) {
        const FileList old = std::exchange(list_, FileList::Now());
        if (list_.hashes != old.hashes) tried_ = false;
      }
      const FileReading reading = FileReading::Of(list_);
      if (reading.hashes != last_seen_) {
        last_seen_ = reading.hashes;
        tried_ = false;
      } else if (!tried_ && (reading.hashes != list_.hashes || refused_)) {
        thread.RunUserCode([&] { Reload(reading, thread); });
      }
    } while (thread.Sleep(period_));
  }

 private:
  void Reload(const FileReading& reading, const BackgroundThread& thread) {
    tried_ = true;  // Even if the user's code throws.
    const std::optional<absl::StatusOr<Outcome>> outcome =
        CommitReading(list_, reading);
    tried_ = outcome.has_value();
    if (!tried_) return;
    list_ = FileList::Now();  // Its own commit is no reason to try again.
    refused_ = !outcome->ok();
    if (!thread.stopped()) listener_(*outcome);
  }

  Clock::duration period_;
  ReloadListener listener_;
  FileList list_;
  std::vector<size_t> last_seen_;  // The hashes of the last reading.

  // A reload has been tried since the files, or what is in force, last changed.
  bool tried_ = false;

  // The last reload was refused. So the listener is to hear of the next, even
  // if the files are mended to what is in force.
  bool refused_ = false;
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
