// Keeps a replica of the prefix up to date, whatever happens to the cluster.

#pragma once

#include <chrono>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "etcd/gateway.h"
#include "etcd/replica.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN

class Follower {
 public:
  // The options are valid, each endpoint is a URL, and `on_update` is set.
  explicit Follower(EtcdOptions options);

  // Reads the prefix within the time-out, and provides it. Call this first.
  absl::Status Start();

  // Follows the prefix until the thread is stopped and Interrupt is called.
  void Run(BackgroundThread& thread);
  void Interrupt() { gateway_.Interrupt(); }

 private:
  absl::Status Read(Deadline deadline);
  absl::Status CheckNotOlder(const EtcdReply& reply);

  // Follows the current endpoint, and returns why that ended.
  absl::Status Follow(BackgroundThread& thread);
  absl::StatusOr<EtcdReply> AwaitEvents();
  absl::Status ApplyEvents(std::vector<EtcdKey> events,
                           BackgroundThread& thread);
  void Provide(BackgroundThread& thread);

  // Notes why the current endpoint failed, and turns to the next. Returns the
  // time to wait first.
  std::chrono::nanoseconds FailOver(absl::Status error);
  absl::Status EveryError() const;

  const EtcdOptions options_;
  const std::chrono::nanoseconds timeout_;
  Gateway gateway_;
  Replica replica_;
  bool must_read_ = true;  // A watch cannot bring the replica up to date.

  std::minstd_rand random_{std::random_device()()};
  size_t current_;                    // The index of the endpoint in use.
  std::vector<absl::Status> errors_;  // Each endpoint's last.
  size_t failures_ = 0;               // Since a watch last worked.
  absl::StatusCode reported_ = absl::StatusCode::kOk;  // Of the present outage.
};

KNOBS_INTERNAL_END
