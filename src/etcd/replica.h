// A copy of the prefix's keys at one revision, and how to read one.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "etcd/gateway.h"

KNOBS_INTERNAL_BEGIN

class Replica {
 public:
  // Reads the latest revision. The member first catches up with the leader.
  static absl::StatusOr<Replica> Read(Gateway& gateway, Deadline deadline);

  // Puts or deletes keys, of which no two are the same. If that would make the
  // prefix too large, it changes nothing.
  absl::Status Apply(const EtcdKeys& changes);

  // Returns the puts and deletions that would turn `older` into this replica.
  // A deletion's revision is not known, and is 0.
  EtcdKeys ChangesSince(const Replica& older) const;

  const std::map<std::string, EtcdKey>& keys() const { return keys_; }
  size_t size() const { return keys_.size(); }

  uint64_t cluster = 0;
  uint64_t revision = 0;

 private:
  std::map<std::string, EtcdKey> keys_;
  size_t bytes_ = 0;
};

// Reads from every endpoint at once, within the time-out. Once one has given a
// replica, the others have a tenth of that to answer. With `retry`, transient
// errors are tried again. `stopped` may end the wait.
std::vector<absl::StatusOr<Replica>> ReadFromEach(
    const EtcdOptions& options, bool retry,
    const std::function<bool()>& stopped);

KNOBS_INTERNAL_END
