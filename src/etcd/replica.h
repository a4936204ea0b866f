// A copy of the prefix's keys at one revision.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "etcd/gateway.h"

KNOBS_INTERNAL_BEGIN

class Replica {
 public:
  // Puts or deletes keys, of which no two are the same. If that would make the
  // prefix too large, it changes nothing.
  absl::Status Apply(const std::vector<EtcdKey>& changes);

  // Returns the puts and deletions that would turn `older` into this replica.
  std::vector<EtcdKey> ChangesSince(const Replica& older) const;

  size_t size() const { return keys_.size(); }

  uint64_t revision = 0;

 private:
  std::map<std::string, EtcdKey> keys_;
  size_t bytes_ = 0;
};

KNOBS_INTERNAL_END
