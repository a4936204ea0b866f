// The calls of etcd's JSON gateway that a watch needs.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "etcd/http.h"
#include "nlohmann/json_fwd.hpp"

KNOBS_INTERNAL_BEGIN

struct EtcdKey {
  std::string key;
  std::optional<std::string> text;  // A deleted key has none.
  uint64_t revision = 0;            // Of the key's last change.
};
using EtcdKeys = std::vector<EtcdKey>;

// A page of keys, or one reply of a watch.
struct EtcdReply {
  uint64_t cluster = 0;
  uint64_t revision = 0;  // The latest one that the member has.
  EtcdKeys keys;
  uint64_t count = 0;  // Of all keys in the range.
  bool more = false;
};

absl::Status NoAnswer();  // The error of a call that reaches its deadline.

// Returns a time up to `most`, so that a fleet does not retry in step.
std::chrono::nanoseconds RandomWait(std::chrono::nanoseconds most);

// Talks to one endpoint at a time. A member that has no leader answers every
// call with Unavailable, and a revision that is compacted gives OutOfRange.
class Gateway {
 public:
  // `options` must outlive the gateway.
  explicit Gateway(const EtcdOptions& options) : options_(options) {}

  // Starts afresh, with no watch and no token. Call it after any error: a
  // restored cluster hangs on a token that is from its future.
  void Use(std::string endpoint);
  void Interrupt() { client_.Interrupt(); }

  // Reads the prefix's keys after `last_key`, if any. Revision 0 is the latest.
  absl::StatusOr<EtcdReply> ReadPage(const std::string& last_key,
                                     uint64_t revision, Deadline deadline);

  // Counts the keys, and gives one that has changed since `revision`, if any
  // has. The member answers by itself, so it may be behind the others.
  absl::StatusOr<EtcdReply> FindChange(uint64_t revision, Deadline deadline);

  // Starts a watch from `revision`, and waits for etcd to confirm it.
  absl::StatusOr<EtcdReply> StartWatch(uint64_t revision, Deadline deadline);

  // Returns the watch's next events, or nothing at the deadline. They are in
  // order, and a transaction's are all in one reply.
  absl::StatusOr<std::optional<EtcdReply>> NextEvents(Deadline deadline);

 private:
  nlohmann::json Range(const std::string& first_key) const;
  std::unique_ptr<HttpPost> Post(const char* path, const nlohmann::json& body);
  absl::Status Authenticate(Deadline deadline);

  // Returns the first reply, and leaves the request in `post`. This gets a new
  // token if the last has expired.
  absl::StatusOr<EtcdReply> Call(const char* path, const nlohmann::json& body,
                                 Deadline deadline,
                                 std::unique_ptr<HttpPost>& post);

  const EtcdOptions& options_;
  HttpClient client_;
  std::string endpoint_;
  std::optional<std::string> token_;  // It is "" if etcd asks for none.
  std::unique_ptr<HttpPost> watch_;
};

KNOBS_INTERNAL_END
