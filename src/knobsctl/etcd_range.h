// The keys under one prefix of etcd, as they were when first read.

#pragma once

#include <map>
#include <string>

#include "etcd/replica.h"
#include "knobsctl/call.h"

KNOBS_INTERNAL_BEGIN

// Every member throws Refused if etcd fails.
class EtcdRange {
 public:
  // Reads from the first endpoint that answers.
  EtcdRange(const CtlCall& call, const std::string& prefix);

  // Reads another prefix from the member that `other` uses.
  EtcdRange(const EtcdRange& other, const std::string& prefix);

  const std::string& prefix() const { return options_.prefix; }
  const std::map<std::string, EtcdKey>& keys() const { return replica_.keys(); }
  uint64_t revision() const { return replica_.revision; }

  // Returns a key's revision, or 0 if there is no such key.
  uint64_t RevisionOf(const std::string& key) const;
  uint64_t LastPut() const;

  // Returns the changes that etcd has not compacted, by revision.
  std::map<uint64_t, EtcdKeys> ReadHistory();

  // As Gateway::WriteIfUnchanged.
  uint64_t WriteIfUnchanged(const EtcdKeys& changes);

  // After StartWatch, each call of NextChanges waits for more, until the
  // deadline.
  void StartWatch();
  EtcdKeys NextChanges(Deadline deadline);

 private:
  void Read();
  Deadline Soon() const;
  template <typename T>
  T OrThrow(absl::StatusOr<T> result, const char* what) const;

  EtcdOptions options_;
  Gateway gateway_{options_};
  Replica replica_;
};

KNOBS_INTERNAL_END
