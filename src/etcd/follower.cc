#include "etcd/follower.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "knobs/internal/make_error.h"

KNOBS_INTERNAL_BEGIN

// Each process starts at a random endpoint, which spreads a fleet over them
// all.
Follower::Follower(EtcdOptions options)
    : options_(std::move(options)),
      timeout_(absl::ToChronoNanoseconds(options_.timeout)),
      gateway_(options_),
      current_(random_() % options_.endpoints.size()),
      errors_(options_.endpoints.size()) {
  gateway_.Use(options_.endpoints[current_]);
}

// A member may be behind the rest for a moment. But a cluster that was restored
// or replaced has another history, so its events do not continue the replica.
absl::Status Follower::CheckNotOlder(const EtcdReply& reply) {
  if (reply.revision >= replica_.revision) return absl::OkStatus();
  must_read_ = true;
  return Error(absl::StatusCode::kFailedPrecondition,
               absl::StrCat("it has revision ", reply.revision,
                            ", and this process has seen ", replica_.revision));
}

// Every page is read at the first page's revision.
absl::Status Follower::Read(Deadline deadline) {
  Replica next;
  for (std::string first_key = options_.prefix;;) {
    absl::StatusOr<EtcdReply> page =
        gateway_.ReadPage(first_key, next.revision, deadline);
    absl::Status status = page.ok() ? CheckNotOlder(*page) : page.status();
    if (!status.ok()) return status;
    if (next.revision == 0) {
      next.cluster = page->cluster;
      next.revision = page->revision;
    }
    const bool has_more = page->more && !page->keys.empty();
    if (has_more) first_key = page->keys.back().key + '\0';
    for (EtcdKey& key : page->keys) status.Update(next.Apply(std::move(key)));
    if (!status.ok()) return status;
    if (!has_more) break;
    if (Now() > deadline)
      return Error(absl::StatusCode::kUnavailable,
                   "the prefix was not read in time");
  }
  replica_ = std::move(next);
  must_read_ = false;
  return absl::OkStatus();
}

std::chrono::nanoseconds Follower::FailOver(absl::Status error) {
  constexpr std::chrono::microseconds kFirstWait(100'000);
  constexpr std::chrono::microseconds kLongestWait(5'000'000);
  errors_[current_] = std::move(error);
  current_ = (current_ + 1) % errors_.size();
  gateway_.Use(options_.endpoints[current_]);
  const size_t rounds = std::min<size_t>(failures_++ / errors_.size(), 10);
  const int64_t most =
      std::min(kFirstWait * (1 << rounds), kLongestWait).count();
  return std::chrono::microseconds(
      std::uniform_int_distribution<int64_t>(0, most)(random_));
}

// A member that answers knows more of the cause than one that is away.
absl::Status Follower::EveryError() const {
  std::string message =
      absl::StrCat("cannot follow ", Escaped(options_.prefix), " in etcd");
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  for (size_t i = 0; i < errors_.size(); ++i) {
    if (errors_[i].ok()) continue;
    absl::StrAppend(&message, "\n", options_.endpoints[i], ": ",
                    errors_[i].message());
    if (code == absl::StatusCode::kUnavailable) code = errors_[i].code();
  }
  return Error(code, message);
}

absl::Status Follower::Start() {
  const Deadline deadline = Now() + timeout_;
  // An endpoint that hangs must leave time for the others.
  const auto share = timeout_ / static_cast<int64_t>(errors_.size());
  const auto may_pass = [](const absl::Status& error) {
    return error.ok() || absl::IsUnavailable(error) ||
           absl::IsOutOfRange(error) || absl::IsDeadlineExceeded(error);
  };
  while (true) {
    const absl::Status status = Read(std::min(deadline, Now() + share));
    if (status.ok()) break;
    const std::chrono::nanoseconds wait = FailOver(status);
    if (failures_ % errors_.size() != 0 && Now() < deadline) continue;
    if (absl::c_none_of(errors_, may_pass) ||
        Now() + wait + share / 4 >= deadline)
      return EveryError();
    std::this_thread::sleep_for(wait);
  }
  failures_ = 0;
  const absl::StatusOr<Outcome> outcome = replica_.Provide(options_);
  if (outcome.ok()) options_.on_update(outcome);
  return outcome.status();
}

void Follower::Provide(BackgroundThread& thread) {
  reported_ = absl::StatusCode::kOk;
  thread.RunUserCode([&] {
    const absl::StatusOr<Outcome> outcome = replica_.Provide(options_);
    if (!thread.stopped()) options_.on_update(outcome);
  });
}

// The gateway sends no heartbeat. So after a silence, a second connection asks
// the member whether it is alive, and whether the watch has missed a change.
absl::StatusOr<EtcdReply> Follower::AwaitEvents() {
  for (bool is_due = false;;) {
    absl::StatusOr<std::optional<EtcdReply>> events =
        gateway_.NextEvents(Now() + (is_due ? 1 : 2) * timeout_);
    if (!events.ok()) return events.status();
    if (events->has_value()) return **std::move(events);
    if (is_due)
      return Error(absl::StatusCode::kUnavailable,
                   "the watch is silent, though a key has changed");
    const absl::StatusOr<EtcdReply> found =
        gateway_.FindChange(replica_.revision, Now() + timeout_);
    if (!found.ok()) return found.status();
    failures_ = 0;
    is_due = found->revision > replica_.revision &&
             (!found->keys.empty() || found->count != replica_.size());
  }
}

// The events of one transaction share a revision.
absl::Status Follower::ApplyEvents(std::vector<EtcdKey> events,
                                   BackgroundThread& thread) {
  absl::Status status;
  for (size_t i = 0; i < events.size(); ++i) {
    const uint64_t revision = events[i].revision;
    if (revision <= replica_.revision) continue;
    status.Update(replica_.Apply(std::move(events[i])));
    if (i + 1 < events.size() && events[i + 1].revision == revision) continue;
    if (!status.ok()) break;
    replica_.revision = revision;
    failures_ = 0;
    Provide(thread);
  }
  return status;
}

absl::Status Follower::Follow(BackgroundThread& thread) {
  if (must_read_) {
    if (absl::Status status = Read(Now() + timeout_); !status.ok())
      return status;
    Provide(thread);
  }
  // The watch starts one revision early. If it starts at the very revision of a
  // compaction, older releases of etcd leave out that revision's deletions.
  absl::StatusOr<EtcdReply> reply =
      gateway_.StartWatch(replica_.revision, Now() + timeout_);
  absl::Status status = reply.ok() ? CheckNotOlder(*reply) : reply.status();
  if (!status.ok()) return status;
  if (reply->cluster != replica_.cluster)
    return Error(absl::StatusCode::kOutOfRange, "it is of another cluster");
  if (reported_ != absl::StatusCode::kOk) Provide(thread);
  while (status.ok()) {
    reply = AwaitEvents();
    status = reply.ok() ? ApplyEvents(std::move(reply->keys), thread)
                        : reply.status();
  }
  return status;
}

void Follower::Run(BackgroundThread& thread) {
  std::chrono::nanoseconds wait(0);
  while (thread.Sleep(wait)) {
    const absl::Status error = Follow(thread);
    gateway_.EndWatch();
    if (absl::IsOutOfRange(error) || absl::IsResourceExhausted(error))
      must_read_ = true;
    wait = FailOver(error);
    // One cut is no outage, until every endpoint has been tried since.
    if (failures_ <= errors_.size()) continue;
    const absl::Status outage = EveryError();
    if (std::exchange(reported_, outage.code()) != outage.code()) {
      thread.RunUserCode([&] { options_.on_update(outage); });
    }
  }
}

KNOBS_INTERNAL_END
