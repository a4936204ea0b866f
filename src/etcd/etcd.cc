#include "knobs/etcd.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "etcd/replica.h"
#include "etcd/status_key.h"
#include "knobs/config.h"
#include "knobs/internal/background_thread.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN
namespace {

using Code = absl::StatusCode;

// The changes of one transaction share a revision.
std::map<uint64_t, EtcdKeys> ByRevision(const EtcdKeys& changes) {
  std::map<uint64_t, EtcdKeys> transactions;
  for (const EtcdKey& key : changes) transactions[key.revision].push_back(key);
  return transactions;
}

// Gives knobs the prefix's keys, whatever happens to the cluster.
class Follower {
 public:
  // The options are valid, each endpoint is a URL, and `on_update` is set.
  explicit Follower(EtcdOptions options) : options_(std::move(options)) {
    if (!options_.status_prefix.empty())
      status_key_.emplace(options_, provider_);
  }

  StatusKey* status_key() { return status_key_ ? &*status_key_ : nullptr; }

  absl::Status Start() {
    // The provider takes its place among the sources.
    if (!options_.required) Provide({}, 0, kPartial).IgnoreError();
    absl::Status status = Join();
    if (status.ok() || options_.required) return status;
    SetOutage(status);
    return absl::OkStatus();
  }

  // Follows the prefix until the thread is stopped and Interrupt is called.
  void Run(BackgroundThread& thread) {
    thread_ = &thread;
    const size_t count = members_.size();
    const auto back_off = [&] {
      const size_t rounds = std::min<size_t>(failures_++ / count, 10);
      return thread.Sleep(
          RandomWait(std::chrono::milliseconds(std::min(100 << rounds, 5000))));
    };
    for (; replica_.revision == 0; failures_ += count - 1) {
      if (!back_off()) return;
      if (const absl::Status error = Join(); !error.ok()) SetOutage(error);
    }
    failures_ = 0;
    for (bool was_cut = false; !was_cut || back_off(); was_cut = true) {
      members_[current_].error = Follow(was_cut);
      current_ = (current_ + 1) % count;
      gateway_.Use(options_.endpoints[current_]);
      // One cut is no outage, until every endpoint has been tried since.
      if (failures_ >= count) SetOutage(EveryError());
    }
  }

  void Interrupt() { gateway_.Interrupt(); }

 private:
  enum How : uint8_t { kWhole = 0, kPartial = 1, kRetry = 2 };

  struct Member {
    absl::Status error;    // The last one.
    uint64_t cluster = 0;  // That of the last replica that was taken from it.
  };

  // Reads the first replica, and provides it. It picks a random endpoint of
  // those that answer, which spreads a fleet over them.
  absl::Status Join() {
    std::vector<absl::StatusOr<Replica>> reads =
        ReadFromEach(options_, /*retry=*/thread_ == nullptr,
                     [this] { return thread_ && thread_->stopped(); });
    std::vector<size_t> working;
    for (size_t i = 0; i < reads.size(); ++i) {
      members_[i] = {reads[i].status(), reads[i].ok() ? reads[i]->cluster : 0};
      if (!reads[i].ok()) continue;
      working.push_back(i);
      if (reads[i]->cluster == reads[working[0]]->cluster) continue;
      return Error(Code::kFailedPrecondition,
                   absl::StrCat(options_.endpoints[working[0]], " and ",
                                options_.endpoints[i],
                                " are of different etcd clusters"));
    }
    if (working.empty()) return EveryError();
    current_ = working[std::random_device()() % working.size()];
    gateway_.Use(options_.endpoints[current_]);
    replica_ = *std::move(reads[current_]);

    // A whole call also drops what an earlier watch of the prefix gave.
    const EtcdKeys keys = replica_.ChangesSince({});
    const absl::StatusOr<Outcome> outcome = Provide(keys, 0, kWhole);
    if (!outcome.ok() && options_.required) return outcome.status();
    SetOutage(absl::OkStatus());
    outcome.ok() ? Notify(outcome) : ProvideWhatIsValid(keys);
    UpdateStatusKey();
    return absl::OkStatus();
  }

  // A refused whole call would hold up all later ones. So this finds the valid
  // transactions, makes them the whole, and leaves the others to be retried.
  void ProvideWhatIsValid(const EtcdKeys& keys) {
    EtcdKeys valid;
    EtcdKeys refused;
    for (const auto& [revision, changes] : ByRevision(keys)) {
      const absl::StatusOr<Outcome> outcome =
          Provide(changes, revision, kPartial);
      absl::c_copy(changes, std::back_inserter(outcome.ok() ? valid : refused));
      if (outcome.ok()) Notify(outcome);
    }
    Notify(Provide(valid, 0, kWhole | kRetry));
    ProvideEach(refused);
  }

  void ProvideEach(const EtcdKeys& keys) {
    for (const auto& [revision, changes] : ByRevision(keys))
      Notify(Provide(changes, revision, kPartial | kRetry));
  }

  // Follows the current endpoint, and returns why that ended. After a cut, it
  // goes straight to the latest revision, so no outdated value is replayed.
  absl::Status Follow(bool was_cut) {
    const absl::StatusOr<EtcdKeys> missed = was_cut ? ReadAgain() : EtcdKeys();
    if (!missed.ok()) return missed.status();
    // The watch starts one revision early. If it starts at the very revision of
    // a compaction, older releases of etcd leave out that revision's deletions.
    absl::StatusOr<EtcdReply> reply =
        gateway_.StartWatch(replica_.revision, Now() + timeout_);
    if (reply.ok() && IsRestored(reply->cluster, reply->revision))
      reply = Error(Code::kUnavailable, "it changed since the prefix was read");
    const bool is_back = reply.ok() && outage_ != Code::kOk;
    if (is_back) SetOutage(absl::OkStatus());
    if (is_back || !missed->empty()) {
      const absl::StatusOr<Outcome> outcome = Provide(*missed, 0, kPartial);
      outcome.ok() ? Notify(outcome) : ProvideEach(*missed);
    }
    if (was_cut) UpdateStatusKey();
    for (const auto began = Now(); reply.ok();) {
      for (const auto& [revision, changes] : ByRevision(reply->keys)) {
        if (revision <= replica_.revision) continue;
        if (absl::Status error = replica_.Apply(changes); !error.ok())
          return error;
        replica_.revision = revision;
        failures_ = 0;
        ProvideEach(changes);
        UpdateStatusKey();
      }
      reply = AwaitEvents();
      // A watch that ends at once has not worked, or the tries would spin.
      if (Now() - began >= std::chrono::seconds(1)) failures_ = 0;
    }
    return reply.status();
  }

  bool IsRestored(uint64_t cluster, uint64_t revision) const {
    return cluster != replica_.cluster || revision < replica_.revision;
  }

  // Replaces the replica, and returns the changes.
  absl::StatusOr<EtcdKeys> ReadAgain() {
    absl::StatusOr<Replica> read = Replica::Read(gateway_, Now() + timeout_);
    if (!read.ok()) return read.status();
    Member& member = members_[current_];
    // A restore may give a cluster a new id, at the endpoints that it had.
    if (read->cluster != replica_.cluster &&
        member.cluster != replica_.cluster) {
      absl::Status error =
          Error(Code::kFailedPrecondition, "it is of another etcd cluster");
      if (member.error != error) {
        RunUserCode([&] {
          Warn(absl::StrCat(options_.endpoints[current_], ": ",
                            error.message()));
        });
      }
      return error;
    }
    // No key is left: were they deleted, or did this history never have them?
    if (read->size() == 0 && replica_.size() != 0) {
      if (IsRestored(read->cluster, read->revision)) {
        lost_keys_ = true;
      } else if (const absl::StatusOr<EtcdReply> then =
                     gateway_.ReadPage("", replica_.revision, Now() + timeout_);
                 !absl::IsOutOfRange(then.status())) {
        if (!then.ok()) return then.status();
        lost_keys_ = then->count != replica_.size();
      }
      if (lost_keys_) {
        return Error(Code::kFailedPrecondition,
                     "it was restored or replaced, and has no key under the "
                     "prefix; the last values stay until one is put");
      }
    }
    lost_keys_ = false;
    member.cluster = read->cluster;
    std::swap(replica_, *read);
    return replica_.ChangesSince(*read);
  }

  // The gateway sends no heartbeat. So after a silence, a second connection
  // asks the member whether it is alive, and whether the watch has missed a
  // change.
  absl::StatusOr<EtcdReply> AwaitEvents() {
    for (bool is_due = false;;) {
      absl::StatusOr<std::optional<EtcdReply>> events =
          gateway_.NextEvents(Now() + (is_due ? 1 : 2) * timeout_);
      if (!events.ok()) return events.status();
      if (events->has_value()) return **std::move(events);
      if (is_due) {
        return Error(Code::kUnavailable,
                     "the watch is silent, though a key has changed");
      }
      const absl::StatusOr<EtcdReply> found =
          gateway_.FindChange(replica_.revision, Now() + timeout_);
      if (!found.ok()) return found.status();
      is_due = !found->keys.empty() || found->count != replica_.size() ||
               IsRestored(found->cluster, found->revision);
    }
  }

  // Revision 0 stands for the replica's.
  absl::StatusOr<Outcome> Provide(const EtcdKeys& changes, uint64_t revision,
                                  unsigned how) {
    Provided provided = {provider_, options_.rank};
    provided.actor = absl::StrCat("etcd revision ",
                                  revision != 0 ? revision : replica_.revision);
    provided.ignore_unknown = options_.ignore_unknown;
    provided.partial = (how & kPartial) != 0;
    provided.retry = (how & kRetry) != 0;
    provided.keep_place = true;
    for (const EtcdKey& change : changes) {
      std::string name = change.key.substr(
          std::min(options_.prefix.size(), change.key.size()));
      if (change.text.has_value()) {
        provided.values.emplace_back(std::move(name), *change.text);
      } else {
        provided.removed.push_back(std::move(name));
      }
    }
    absl::StatusOr<Outcome> outcome;
    RunUserCode([&] { outcome = Config::Global().Provide(provided); });
    hidden_ = outcome.ok() ? outcome->hidden : std::vector<std::string>();
    if (outcome.ok()) return outcome;
    return Reword(outcome.status(),
                  absl::StrCat(provided.actor,
                               " is refused: ", outcome.status().message()));
  }

  void Notify(const absl::StatusOr<Outcome>& outcome) {
    RunUserCode([&] { options_.on_update(outcome); });
  }

  // An OK status ends the outage. `on_update` is notified of each kind once.
  void SetOutage(const absl::Status& error) {
    RunUserCode([&] {
      Config::Global().SetProviderError(provider_, error).IgnoreError();
    });
    if (!error.ok()) UpdateStatusKey();
    if (std::exchange(outage_, error.code()) != error.code() && !error.ok())
      Notify(error);
  }

  void UpdateStatusKey() {
    if (status_key_)
      status_key_->Update(options_.endpoints[current_], replica_, hidden_);
  }

  void RunUserCode(const std::function<void()>& work) {
    thread_ != nullptr ? thread_->RunUserCode(work) : work();
  }

  // The code is Unavailable only if no endpoint gave a more telling one.
  absl::Status EveryError() const {
    std::string message =
        absl::StrCat("cannot follow ", Escaped(options_.prefix), " in etcd");
    Code code = Code::kUnavailable;
    for (size_t i = 0; i < members_.size(); ++i) {
      const absl::Status& error = members_[i].error;
      absl::StrAppend(&message, "\n", options_.endpoints[i], ": ",
                      error.message());
      if (code == Code::kUnavailable) code = error.code();
    }
    return Error(code, message);
  }

  const EtcdOptions options_;
  const std::string provider_ = "etcd " + options_.prefix;
  const std::chrono::nanoseconds timeout_ =
      absl::ToChronoNanoseconds(options_.timeout);
  BackgroundThread* thread_ = nullptr;  // There is none during Start.
  Gateway gateway_{options_};
  std::optional<StatusKey> status_key_;
  std::vector<std::string> hidden_;  // Of the last change, for that key.
  Replica replica_;                  // Its revision is 0 until the first read.
  bool lost_keys_ = false;  // Is kept, since a compaction erases the evidence.

  std::vector<Member> members_ = std::vector<Member>(options_.endpoints.size());
  size_t current_ = 0;   // The index of the endpoint in use.
  size_t failures_ = 0;  // The number of tries since a watch worked.
  Code outage_ = Code::kOk;
};

void WarnOfUpdate(const absl::StatusOr<Outcome>& outcome) {
  if (!outcome.ok()) return Warn(std::string(outcome.status().message()));
  for (const std::string& name : outcome->needs_restart)
    Warn("a restart is needed to change " + name);
}

}  // namespace
KNOBS_INTERNAL_END

absl::StatusOr<knobs::Subscription> knobs::WatchEtcd(EtcdOptions options) {
  if (const char* why = internal::CompleteOptions(options)) {
    return internal::Error(absl::StatusCode::kInvalidArgument,
                           absl::StrCat("WatchEtcd: ", why));
  }
  if (!options.on_update) options.on_update = &internal::WarnOfUpdate;
  const internal::NoCancellation no_cancellation;
  const auto follower =
      std::make_shared<internal::Follower>(std::move(options));
  if (absl::Status status = follower->Start(); !status.ok()) return status;
  using internal::BackgroundThread;
  absl::StatusOr<std::shared_ptr<void>> reporter = std::shared_ptr<void>();
  if (internal::StatusKey* key = follower->status_key()) {
    reporter = BackgroundThread::Start(
        [follower, key](BackgroundThread& self) { key->Run(self); },
        [key] { key->Interrupt(); });
  }
  if (!reporter.ok()) return reporter.status();
  auto thread = BackgroundThread::Start(
      [follower](BackgroundThread& self) { follower->Run(self); },
      [follower] { follower->Interrupt(); });
  if (!thread.ok()) return thread.status();
  return internal::Access::Make<Subscription>(
      std::make_shared<std::vector<std::shared_ptr<void>>>(
          std::vector{*std::move(thread), *std::move(reporter)}));
}
