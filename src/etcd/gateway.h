// The calls of etcd's JSON gateway that a watch and knobsctl need.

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
  std::optional<std::string> text;        // A deleted key has none.
  uint64_t revision = 0;                  // Of the key's last change.
  std::optional<std::string> previous{};  // From a watch `with_previous`.
};
using EtcdKeys = std::vector<EtcdKey>;

// A page of keys, one reply of a watch, or that of another call.
struct EtcdReply {
  uint64_t cluster = 0;
  uint64_t revision = 0;  // The latest one that the member has.
  EtcdKeys keys;
  uint64_t count = 0;  // Of all keys in the range.
  bool more = false;
  bool succeeded = false;  // Of a transaction.
  uint64_t lease = 0;      // One that is alive.
};

// Makes each endpoint a URL. Returns what is wrong with the options, or null.
// An endpoint may hold a password, so none is quoted.
const char* CompleteOptions(EtcdOptions& options);

// Returns the revision up to which an OutOfRange error says that the history is
// compacted, or 0.
uint64_t CompactedRevision(const absl::Status& error);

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
  absl::StatusOr<EtcdReply> StartWatch(uint64_t revision, Deadline deadline,
                                       bool with_previous = false);

  // Returns the watch's next events, or nothing at the deadline. They are in
  // order, and a transaction's are all in one reply.
  absl::StatusOr<std::optional<EtcdReply>> NextEvents(Deadline deadline);

  // Puts or deletes keys in one transaction, and returns its revision. Returns
  // 0 if a key of the prefix has been put since `read_at`, or if one of
  // `changes` no longer has its `revision`, which is 0 for a new key.
  absl::StatusOr<uint64_t> WriteIfUnchanged(const EtcdKeys& changes,
                                            uint64_t read_at,
                                            Deadline deadline);

  // A lease that has expired gives NotFound.
  absl::StatusOr<uint64_t> GrantLease(int64_t seconds, Deadline deadline);
  absl::Status RenewLease(uint64_t lease, Deadline deadline);
  absl::Status RevokeLease(uint64_t lease, Deadline deadline);
  absl::Status PutLeased(const std::string& key, const std::string& text,
                         uint64_t lease, Deadline deadline);

 private:
  nlohmann::json Range(const std::string& first_key) const;
  std::unique_ptr<HttpPost> Post(const char* path, const nlohmann::json& body);
  absl::Status Authenticate(Deadline deadline);

  // Returns the first reply, and leaves the request in `post`. This gets a new
  // token if the last has expired.
  absl::StatusOr<EtcdReply> Call(const char* path, const nlohmann::json& body,
                                 Deadline deadline,
                                 std::unique_ptr<HttpPost>& post);
  absl::StatusOr<EtcdReply> CallOnce(const char* path,
                                     const nlohmann::json& body,
                                     Deadline deadline);

  const EtcdOptions& options_;
  HttpClient client_;
  std::string endpoint_;
  std::optional<std::string> token_;  // It is "" if etcd asks for none.
  std::unique_ptr<HttpPost> watch_;
};

KNOBS_INTERNAL_END
