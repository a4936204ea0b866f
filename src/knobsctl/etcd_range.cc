#include "knobsctl/etcd_range.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "base/errors.h"

KNOBS_INTERNAL_BEGIN

EtcdRange::EtcdRange(const CtlCall& call, const std::string& prefix) {
  options_.endpoints = call.endpoints;
  options_.prefix = prefix;
  options_.status_prefix = call.status_prefix;
  options_.timeout = std::min(call.timeout, options_.timeout);
  options_.ca_file = call.ca_file;
  options_.cert_file = call.cert_file;
  options_.key_file = call.key_file;
  options_.user = call.user;
  const char* password = std::getenv("KNOBSCTL_PASSWORD");
  if (password != nullptr && !call.user.empty()) options_.password = password;
  if (const char* why = CompleteOptions(options_))
    throw WrongCall(Cat("--etcd: ", why));
  Read();
}

EtcdRange::EtcdRange(const EtcdRange& other, const std::string& prefix)
    : options_(other.options_) {
  options_.prefix = prefix;
  Read();
}

void EtcdRange::Read() {
  std::string errors = Cat("cannot read ", options_.prefix, " in etcd");
  for (const std::string& endpoint : std::exchange(options_.endpoints, {})) {
    gateway_.Use(endpoint);
    absl::StatusOr<Replica> read = Replica::Read(gateway_, Soon());
    if (read.ok()) {
      options_.endpoints = {endpoint};
      replica_ = *std::move(read);
      return;
    }
    errors += Cat("\n", endpoint, ": ", read.status().message());
  }
  throw Refused(errors);
}

Deadline EtcdRange::Soon() const {
  return Now() + absl::ToChronoNanoseconds(options_.timeout);
}

template <typename T>
T EtcdRange::OrThrow(absl::StatusOr<T> result, const char* what) const {
  if (result.ok()) return *std::move(result);
  throw Refused(Cat(what, " ", options_.prefix, " at ", options_.endpoints[0],
                    ": ", result.status().message()));
}

uint64_t EtcdRange::RevisionOf(const std::string& key) const {
  const auto found = keys().find(key);
  return found != keys().end() ? found->second.revision : 0;
}

uint64_t EtcdRange::LastPut() const {
  uint64_t last = 0;
  for (const auto& [key, stored] : keys())
    last = std::max(last, stored.revision);
  return last;
}

// A watch replays the past in batches of 1,000 revisions, 100 ms apart, and
// does not mark its end. That is the last put, or a deletion after it.
std::map<uint64_t, EtcdKeys> EtcdRange::ReadHistory() {
  constexpr const char* kWhat = "cannot read the history of";
  constexpr auto kSilence = std::chrono::milliseconds(300);
  const uint64_t last_put = LastPut();
  std::map<uint64_t, EtcdKeys> history;
  uint64_t seen = 0;
  std::set<std::string> to_be_deleted;
  const auto is_due = [&] { return seen < last_put || !to_be_deleted.empty(); };
  OrThrow(gateway_.StartWatch(1, Soon(), /*with_previous=*/true), kWhat);
  while (seen < revision()) {
    const auto events =
        gateway_.NextEvents(is_due() ? Soon() : Now() + kSilence);
    if (const uint64_t compacted = CompactedRevision(events.status())) {
      history.clear();
      to_be_deleted.clear();
      seen = compacted;
      OrThrow(gateway_.StartWatch(seen + 1, Soon(), /*with_previous=*/true),
              kWhat);
      continue;
    }
    const std::optional<EtcdReply> reply = OrThrow(events, kWhat);
    if (!reply && is_due()) OrThrow<int>(NoAnswer(), kWhat);
    if (!reply) break;
    for (const EtcdKey& key : reply->keys) {
      seen = key.revision;
      if (seen > revision()) break;
      history[seen].push_back(key);
      to_be_deleted.erase(key.key);
      if (key.text && RevisionOf(key.key) == 0) to_be_deleted.insert(key.key);
    }
  }
  return history;
}

// A transaction cannot tell that another key was deleted, so the count does.
uint64_t EtcdRange::WriteIfUnchanged(const EtcdKeys& changes) {
  if (OrThrow(gateway_.FindChange(revision(), Soon()), "cannot read").count !=
      keys().size())
    return 0;
  absl::StatusOr<uint64_t> written =
      gateway_.WriteIfUnchanged(changes, revision(), Soon());
  if (absl::IsUnavailable(written.status()))
    return OrThrow(written, "see `history` for whether the change was made to");
  return OrThrow(written, "cannot write the change and its note for");
}

void EtcdRange::StartWatch() {
  OrThrow(gateway_.StartWatch(revision() + 1, Soon()), "cannot watch");
}

EtcdKeys EtcdRange::NextChanges(Deadline deadline) {
  return OrThrow(gateway_.NextEvents(deadline), "lost the watch of")
      .value_or(EtcdReply())
      .keys;
}

KNOBS_INTERNAL_END
