#include "admin/writer.h"

#include <chrono>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "base/errors.h"

KNOBS_INTERNAL_BEGIN

LiveWriter::Result LiveWriter::Submit(Work work) {
  const auto job = std::make_shared<Job>(Job{std::move(work)});
  std::unique_lock<std::mutex> lock(mutex_);
  waiting_.push_back(job);
  changed_.notify_all();
  changed_.wait_for(lock, std::chrono::seconds(5),
                    [&] { return job->has_begun || is_closed_; });
  if (job->has_begun) {
    changed_.wait(lock, [&] { return job->result.has_value() || is_closed_; });
  } else {
    waiting_.erase(absl::c_find(waiting_, job));
  }
  return job->result.value_or(Error(
      absl::StatusCode::kUnavailable,
      job->has_begun ? "the admin ended while it made this change"
      : is_closed_   ? "the admin has ended"
                   : "an earlier change is still running the program's code"));
}

void LiveWriter::Run(BackgroundThread& thread) {
  absl::Time tried_until = absl::InfinitePast();
  std::unique_lock<std::mutex> lock(mutex_);
  while (!thread.stopped()) {
    const std::set<absl::Time> times = values_->state()->ExpiryTimes();
    const auto next = times.upper_bound(tried_until);
    const absl::Time expiry =
        next != times.end() ? *next : absl::InfiniteFuture();
    const bool had_overdue = std::exchange(has_overdue_, next != times.begin());
    if (expiry <= absl::Now() ||
        ((had_overdue || has_overdue_) && has_commit_)) {
      has_commit_ = false;
      tried_until = absl::Now();
      lock.unlock();
      thread.RunUserCode([&] { values_->Expire(tried_until); });
      lock.lock();
    } else if (!waiting_.empty()) {
      const std::shared_ptr<Job> job = std::move(waiting_.front());
      waiting_.pop_front();
      job->has_begun = true;
      lock.unlock();
      Result result =
          Error(absl::StatusCode::kInternal, "the change was cut short");
      thread.RunUserCode([&] { result = job->work(*values_); });
      lock.lock();
      job->result = std::move(result);
      has_commit_ = true;
      changed_.notify_all();
    } else {
      // Expiry times use the wall clock, and this wait follows changes to it.
      changed_.wait_until(lock, absl::ToChronoTime(std::min(
                                    expiry, absl::Now() + absl::Hours(24))));
    }
  }
}

void LiveWriter::NoteCommit() {
  const std::lock_guard<std::mutex> lock(mutex_);
  has_commit_ = true;
  if (has_overdue_) changed_.notify_all();
}

void LiveWriter::Interrupt() {
  const std::lock_guard<std::mutex> lock(mutex_);
  changed_.notify_all();
}

void LiveWriter::Close() {
  const std::lock_guard<std::mutex> lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

KNOBS_INTERNAL_END
