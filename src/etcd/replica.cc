#include "etcd/replica.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "knobs/internal/background_thread.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<Replica> Replica::Read(Gateway& gateway, Deadline deadline) {
  Replica next;
  // Every page is read at the first page's revision.
  for (std::string last_key; Now() < deadline;) {
    const absl::StatusOr<EtcdReply> page =
        gateway.ReadPage(last_key, next.revision, deadline);
    if (!page.ok()) return page.status();
    if (next.revision == 0) next.revision = page->revision;
    next.cluster = page->cluster;
    if (absl::Status status = next.Apply(page->keys); !status.ok())
      return status;
    if (!page->more || page->keys.empty()) return next;
    last_key = page->keys.back().key;
  }
  return NoAnswer();
}

absl::Status Replica::Apply(const EtcdKeys& changes) {
  constexpr size_t kMaxBytes = size_t{8} << 20U;
  constexpr size_t kOverhead = 100;
  const auto bytes_of = [](const EtcdKey& key) {
    return key.text ? kOverhead + key.key.size() + key.text->size() : 0;
  };
  size_t bytes = bytes_;
  for (const EtcdKey& key : changes) {
    const auto old = keys_.find(key.key);
    if (old != keys_.end()) bytes -= bytes_of(old->second);
    bytes += bytes_of(key);
  }
  if (bytes > kMaxBytes) {
    return Error(absl::StatusCode::kResourceExhausted,
                 "the prefix holds more than the limit of 8 MiB");
  }
  bytes_ = bytes;
  for (const EtcdKey& key : changes) {
    keys_.erase(key.key);
    if (key.text.has_value()) keys_.emplace(key.key, key);
  }
  return absl::OkStatus();
}

EtcdKeys Replica::ChangesSince(const Replica& older) const {
  EtcdKeys changes;
  for (const auto& [key, stored] : keys_) {
    const auto old = older.keys_.find(key);
    if (old == older.keys_.end() || old->second.text != stored.text ||
        old->second.revision != stored.revision)
      changes.push_back(stored);
  }
  for (const auto& [key, stored] : older.keys_) {
    if (keys_.count(key) == 0) changes.push_back({key, std::nullopt});
  }
  return changes;
}

std::vector<absl::StatusOr<Replica>> ReadFromEach(
    const EtcdOptions& options, bool retry,
    const std::function<bool()>& stopped) {
  const auto timeout = absl::ToChronoNanoseconds(options.timeout);
  const Deadline deadline = Now() + timeout;
  const auto pause = std::min<std::chrono::nanoseconds>(
      timeout / 20, std::chrono::milliseconds(250));
  const size_t count = options.endpoints.size();

  std::mutex mutex;  // Guards the next five.
  std::condition_variable changed;
  std::vector<absl::StatusOr<Replica>> reads(count, NoAnswer());
  size_t answered = 0;
  size_t finished = 0;
  Deadline end = deadline;  // Is earlier once there is a replica.

  const auto ask = [&](size_t i, Gateway& gateway, BackgroundThread& thread) {
    for (bool is_first = true;; is_first = false) {
      gateway.Use(options.endpoints[i]);
      absl::StatusOr<Replica> read = Replica::Read(gateway, deadline);
      const absl::Status& error = read.status();
      const bool is_final =
          !retry || !(absl::IsUnavailable(error) || absl::IsOutOfRange(error) ||
                      absl::IsDeadlineExceeded(error));
      {
        const std::lock_guard<std::mutex> lock(mutex);
        // A try that was cut short says less than the one before it.
        if (thread.stopped() || error == NoAnswer()) return;
        if (read.ok()) end = std::min(end, Now() + timeout / 10);
        reads[i] = std::move(read);
        answered += is_first ? 1 : 0;
        finished += is_final ? 1 : 0;
      }
      changed.notify_one();
      if (is_final || !thread.Sleep(RandomWait(pause))) return;
    }
  };
  std::vector<std::shared_ptr<void>> threads;
  for (size_t i = 0; i < count; ++i) {
    const auto gateway = std::make_shared<Gateway>(options);
    auto thread = BackgroundThread::Start(
        [&ask, i, gateway](BackgroundThread& self) { ask(i, *gateway, self); },
        [gateway] { gateway->Interrupt(); });
    if (!thread.ok()) return {count, thread.status()};
    threads.push_back(*std::move(thread));
  }
  std::unique_lock<std::mutex> lock(mutex);
  while ((end < deadline ? answered : finished) < count && Now() < end &&
         !stopped())
    changed.wait_for(lock, std::chrono::milliseconds(10));
  lock.unlock();
  threads.clear();
  return reads;
}

KNOBS_INTERNAL_END
