// A copy of the prefix's keys at one revision, and how it becomes options.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "etcd/gateway.h"

KNOBS_INTERNAL_BEGIN

class Replica {
 public:
  // Puts or deletes a key. The error says that the prefix is now too large.
  absl::Status Apply(EtcdKey key);

  // Makes the keys the provider's values. An error names the revision, and the
  // keys that are at fault.
  absl::StatusOr<Outcome> Provide(const EtcdOptions& options) const;

  bool HasSameKeysAs(const Replica& other) const;
  size_t size() const { return keys_.size(); }

  uint64_t revision = 0;

 private:
  std::map<std::string, EtcdKey> keys_;
  size_t bytes_ = 0;
};

KNOBS_INTERNAL_END
