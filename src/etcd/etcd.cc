#include "knobs/etcd.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "etcd/gateway.h"
#include "knobs/config.h"
#include "knobs/internal/background_thread.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN
namespace {

size_t BytesOf(const EtcdKey& key) {
  constexpr size_t kOverhead = 100;
  return kOverhead + key.key.size() + key.text->size();
}

// A copy of the prefix's keys at one revision.
class Replica {
 public:
  // Puts or deletes keys, of which no two are the same. If that would make the
  // prefix too large, it changes nothing.
  absl::Status Apply(const std::vector<EtcdKey>& changes) {
    size_t bytes = bytes_;
    for (const EtcdKey& key : changes) {
      const auto old = keys_.find(key.key);
      if (old != keys_.end()) bytes -= BytesOf(old->second);
      if (key.text.has_value()) bytes += BytesOf(key);
    }
    constexpr size_t kMaxBytes = size_t{8} << 20U;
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

  // Returns the puts and deletions that would turn `older` into this replica.
  std::vector<EtcdKey> ChangesSince(const Replica& older) const {
    std::vector<EtcdKey> changes;
    for (const auto& [key, stored] : keys_) {
      const auto old = older.keys_.find(key);
      if (old == older.keys_.end() || old->second.text != stored.text)
        changes.push_back(stored);
    }
    for (const auto& [key, stored] : older.keys_) {
      if (keys_.count(key) == 0)
        changes.push_back({key, std::nullopt, revision});
    }
    return changes;
  }

  size_t size() const { return keys_.size(); }

  uint64_t revision = 0;

 private:
  std::map<std::string, EtcdKey> keys_;
  size_t bytes_ = 0;
};

// Keeps a replica of the prefix up to date, whatever happens to the cluster.
class Follower {
 public:
  // The options are valid, each endpoint is a URL, and `on_update` is set.
  // Each process starts at a random endpoint, which spreads a fleet over them
  // all.
  explicit Follower(EtcdOptions options)
      : options_(std::move(options)),
        timeout_(absl::ToChronoNanoseconds(options_.timeout)),
        gateway_(options_),
        current_(random_() % options_.endpoints.size()),
        errors_(options_.endpoints.size()) {
    gateway_.Use(options_.endpoints[current_]);
  }

  // Reads the prefix within the time-out, and provides it. Call this first.
  absl::Status Start() {
    const Deadline deadline = Now() + timeout_;
    const auto is_transient = [](const absl::Status& error) {
      return error.ok() || absl::IsUnavailable(error) ||
             absl::IsOutOfRange(error) || absl::IsDeadlineExceeded(error);
    };
    while (true) {
      // An endpoint that hangs must leave time for the rest of the round.
      const bool is_last = (failures_ + 1) % errors_.size() == 0;
      absl::StatusOr<Replica> read =
          Read(0, is_last ? deadline : deadline - (deadline - Now()) / 2);
      if (read.ok()) {
        replica_ = *std::move(read);
        break;
      }
      const std::chrono::nanoseconds wait = FailOver(read.status());
      if (!is_last) continue;
      if (absl::c_none_of(errors_, is_transient) ||
          Now() + wait + timeout_ / 4 >= deadline)
        return EveryError();
      std::this_thread::sleep_for(wait);
    }
    failures_ = 0;
    const absl::StatusOr<Outcome> outcome =
        Provide(replica_.ChangesSince({}), /*partial=*/false);
    if (!outcome.ok()) return outcome.status();
    // An empty prefix takes its place among the sources now, too.
    if (replica_.size() == 0) Provide({}, /*partial=*/true).IgnoreError();
    options_.on_update(outcome);
    Config::Global().SetProviderError(provider_, {}).IgnoreError();
    return absl::OkStatus();
  }

  // Follows the prefix until the thread is stopped and Interrupt is called.
  void Run(BackgroundThread& thread) {
    for (absl::Status error = Follow(thread);;) {
      gateway_.EndWatch();
      if (absl::IsResourceExhausted(error)) must_skip_ahead_ = true;
      const std::chrono::nanoseconds wait = FailOver(error);
      // One cut is no outage, until every endpoint has been tried since.
      if (failures_ > errors_.size()) {
        const absl::Status outage = EveryError();
        Config::Global().SetProviderError(provider_, outage).IgnoreError();
        if (std::exchange(outage_, outage.code()) != outage.code()) {
          thread.RunUserCode([&] { options_.on_update(outage); });
        }
      }
      if (!thread.Sleep(wait)) return;
      error = Resume(thread);
      if (error.ok()) error = Follow(thread);
    }
  }

  void Interrupt() { gateway_.Interrupt(); }

 private:
  // Revision 0 is the latest.
  // Every page is read at the first page's revision. The member first catches
  // up with the leader, so an older revision means that the cluster was
  // restored or replaced.
  absl::StatusOr<Replica> Read(uint64_t revision, Deadline deadline) {
    Replica next;
    next.revision = revision;
    for (std::string first_key = options_.prefix; Now() < deadline;) {
      absl::StatusOr<EtcdReply> page =
          gateway_.ReadPage(first_key, next.revision, deadline);
      if (!page.ok()) return page.status();
      if (page->revision < replica_.revision) {
        return Error(
            absl::StatusCode::kFailedPrecondition,
            absl::StrCat("it has revision ", page->revision,
                         ", and this process has seen ", replica_.revision));
      }
      if (next.revision == 0) next.revision = page->revision;
      const bool has_more = page->more && !page->keys.empty();
      if (has_more) first_key = page->keys.back().key + '\0';
      if (absl::Status status = next.Apply(page->keys); !status.ok())
        return status;
      if (!has_more) return next;
    }
    return Error(absl::StatusCode::kUnavailable,
                 "the prefix was not read in time");
  }

  // Follows the current endpoint, and returns why that ended.
  absl::Status Follow(BackgroundThread& thread) {
    // The watch starts one revision early. If it starts at the very revision of
    // a compaction, older releases of etcd leave out that revision's deletions.
    absl::Status status =
        gateway_.StartWatch(replica_.revision, Now() + timeout_);
    if (!status.ok()) return status;
    if (outage_ != absl::StatusCode::kOk) Update(thread, {});
    const auto began = Now();
    while (status.ok()) {
      absl::StatusOr<EtcdReply> reply = AwaitEvents(thread);
      status = reply.status();
      if (status.ok()) status = ApplyEvents(std::move(reply->keys), thread);
    }
    // A watch that ends at once does not count as working, or the tries would
    // spin.
    if (Now() - began >= std::chrono::seconds(1)) failures_ = 0;
    return status;
  }

  // A restored cluster has another history under the same revisions. So after a
  // cut, this reads the replica's own revision again, or the latest if that one
  // is gone.
  absl::Status Resume(BackgroundThread& thread) {
    absl::StatusOr<Replica> read =
        Read(must_skip_ahead_ ? 0 : replica_.revision, Now() + timeout_);
    if (absl::IsOutOfRange(read.status())) read = Read(0, Now() + timeout_);
    if (!read.ok()) return read.status();
    const std::vector<EtcdKey> changes = read->ChangesSince(replica_);
    const bool is_news =
        std::exchange(must_skip_ahead_, false) || !changes.empty();
    replica_ = *std::move(read);
    if (is_news || refused_) Update(thread, changes, is_news);
    return absl::OkStatus();
  }

  // The gateway sends no heartbeat. So after a silence, a second connection
  // asks the member whether it is alive, and whether the watch has missed a
  // change.
  absl::StatusOr<EtcdReply> AwaitEvents(BackgroundThread& thread) {
    for (bool is_due = false;;) {
      absl::StatusOr<std::optional<EtcdReply>> events =
          gateway_.NextEvents(Now() + (is_due ? 1 : 2) * timeout_);
      if (!events.ok()) return events.status();
      if (events->has_value()) return **std::move(events);
      if (is_due) {
        must_skip_ahead_ =
            std::exchange(silent_at_, replica_.revision) == replica_.revision;
        return Error(absl::StatusCode::kUnavailable,
                     "the watch is silent, though a key has changed");
      }
      const absl::StatusOr<EtcdReply> found =
          gateway_.FindChange(replica_.revision, Now() + timeout_);
      if (!found.ok()) return found.status();
      is_due = found->revision > replica_.revision &&
               (!found->keys.empty() || found->count != replica_.size());
      // Another commit may have let the refused values in.
      if (refused_) Update(thread, {}, /*is_news=*/false);
    }
  }

  // The events of one transaction share a revision.
  absl::Status ApplyEvents(std::vector<EtcdKey> events,
                           BackgroundThread& thread) {
    absl::Status status;
    std::vector<EtcdKey> transaction;
    for (size_t i = 0; i < events.size(); ++i) {
      const uint64_t revision = events[i].revision;
      if (revision <= replica_.revision) continue;
      transaction.push_back(std::move(events[i]));
      if (i + 1 < events.size() && events[i + 1].revision == revision) continue;
      status = replica_.Apply(transaction);
      if (!status.ok()) break;
      replica_.revision = revision;
      failures_ = 0;
      Update(thread, std::exchange(transaction, {}));
    }
    return status;
  }

  // Gives the provider these puts and deletions. Unless `partial`, they are all
  // that it has.
  absl::StatusOr<Outcome> Provide(const std::vector<EtcdKey>& changes,
                                  bool partial) const {
    Provided provided = {provider_, options_.rank};
    provided.actor = absl::StrCat("etcd revision ", replica_.revision);
    provided.ignore_unknown = options_.ignore_unknown;
    provided.partial = provided.retry = partial;
    for (const auto& [key, text, revision] : changes) {
      std::string name =
          key.substr(std::min(options_.prefix.size(), key.size()));
      if (text.has_value()) {
        provided.values.emplace_back(std::move(name), *text);
      } else {
        provided.removed.push_back(std::move(name));
      }
    }
    absl::StatusOr<Outcome> outcome = Config::Global().Provide(provided);
    if (outcome.ok()) return outcome;
    return Reword(outcome.status(),
                  absl::StrCat(provided.actor,
                               " is refused: ", outcome.status().message()));
  }

  // Provides changes and tells `on_update`. If nothing `is_news`, it tells only
  // that the values are now in force.
  void Update(BackgroundThread& thread, const std::vector<EtcdKey>& changes,
              bool is_news = true) {
    if (is_news && std::exchange(outage_, {}) != absl::StatusCode::kOk)
      Config::Global().SetProviderError(provider_, {}).IgnoreError();
    thread.RunUserCode([&] {
      const absl::StatusOr<Outcome> outcome =
          Provide(changes, /*partial=*/true);
      refused_ = !outcome.ok();
      if (!thread.stopped() && (outcome.ok() || is_news))
        options_.on_update(outcome);
    });
  }

  // Notes why the current endpoint failed, and moves to the next. Returns the
  // time to wait first.
  std::chrono::nanoseconds FailOver(absl::Status error) {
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

  // The code is Unavailable only if no endpoint gave a more telling one.
  absl::Status EveryError() const {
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

  const EtcdOptions options_;
  const std::string provider_ = "etcd " + options_.prefix;
  const std::chrono::nanoseconds timeout_;
  Gateway gateway_;
  Replica replica_;
  // The replica's revision when a watch last missed a change.
  uint64_t silent_at_ = 0;

  // No watch can bring the replica up to date, because its events are past a
  // limit or have twice failed to arrive.
  bool must_skip_ahead_ = false;

  bool refused_ = false;  // The replica's values are not in force.

  std::minstd_rand random_{std::random_device()()};
  size_t current_;                    // The index of the endpoint in use.
  std::vector<absl::Status> errors_;  // The last error of each endpoint.
  size_t failures_ = 0;  // The number of those since a watch worked.

  // The code of the outage that `on_update` was last told of, or kOk if it has
  // ended.
  absl::StatusCode outage_ = absl::StatusCode::kOk;
};

void WarnOfUpdate(const absl::StatusOr<Outcome>& outcome) {
  if (!outcome.ok()) return Warn(std::string(outcome.status().message()));
  for (const std::string& name : outcome->needs_restart)
    Warn("a restart is needed to change " + name);
}

// Makes each endpoint a URL. Returns what is wrong with the options, or null.
// An endpoint may hold a password, so none is quoted.
const char* CompleteOptions(EtcdOptions& options) {
  if (options.endpoints.empty()) return ".endpoints is empty";
  if (options.prefix.empty())
    return ".prefix is empty, which would follow every key";
  if (options.timeout < absl::Milliseconds(1) ||
      options.timeout > absl::Hours(24))
    return ".timeout must be from 1 ms to a day";
  if (options.cert_file.empty() && !options.key_file.empty())
    return ".key_file needs .cert_file";
  if (options.user.empty() && !options.password.empty())
    return ".password needs .user";
  const bool has_tls_file =
      !options.ca_file.empty() || !options.cert_file.empty();
  for (std::string& endpoint : options.endpoints) {
    absl::string_view rest =
        absl::StripSuffix(absl::StripAsciiWhitespace(endpoint), "/");
    const bool is_plain = absl::ConsumePrefix(&rest, "http://");
    const bool is_tls =
        (!is_plain && absl::ConsumePrefix(&rest, "https://")) || has_tls_file;
    if (is_plain && is_tls)
      return "an endpoint begins with http://, so the TLS files would not be "
             "used";
    if (absl::StrContains(rest, '@'))
      return "an endpoint has a user in it; give .user and .password";
    if (rest.empty() || rest.find_first_of("/?#,") != absl::string_view::npos ||
        !absl::c_all_of(rest, absl::ascii_isgraph)) {
      return "an endpoint is not host:port, http://host:port or "
             "https://host:port";
    }
    endpoint = absl::StrCat(is_tls ? "https://" : "http://", rest);
  }
  if (!options.on_update) options.on_update = &WarnOfUpdate;
  return nullptr;
}

}  // namespace
KNOBS_INTERNAL_END

absl::StatusOr<knobs::Subscription> knobs::WatchEtcd(EtcdOptions options) {
  if (const char* why = internal::CompleteOptions(options)) {
    return internal::Error(absl::StatusCode::kInvalidArgument,
                           absl::StrCat("WatchEtcd: ", why));
  }
  const internal::NoCancellation no_cancellation;
  const auto follower =
      std::make_shared<internal::Follower>(std::move(options));
  if (absl::Status status = follower->Start(); !status.ok()) return status;
  auto thread = internal::BackgroundThread::Start(
      [follower](internal::BackgroundThread& self) { follower->Run(self); },
      [follower] { follower->Interrupt(); });
  if (!thread.ok()) return thread.status();
  return internal::Access::Make<Subscription>(*std::move(thread));
}
