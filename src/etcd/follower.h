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
  // Revision 0 is the latest.
  absl::StatusOr<Replica> Read(uint64_t revision, Deadline deadline);

  // Follows the current endpoint, and returns why that ended.
  absl::Status Follow(BackgroundThread& thread);
  absl::Status Resume(BackgroundThread& thread);
  absl::StatusOr<EtcdReply> AwaitEvents(BackgroundThread& thread);
  absl::Status ApplyEvents(std::vector<EtcdKey> events,
                           BackgroundThread& thread);

  // Gives the provider these puts and deletions. Unless `partial`, they are all
  // that it has.
  absl::StatusOr<Outcome> Provide(const std::vector<EtcdKey>& changes,
                                  bool partial) const;

  // Provides changes and tells `on_update`. If nothing `is_news`, it tells only
  // that the values are now in force.
  void Update(BackgroundThread& thread, const std::vector<EtcdKey>& changes,
              bool is_news = true);

  // Notes why the current endpoint failed, and turns to the next. Returns the
  // time to wait first.
  std::chrono::nanoseconds FailOver(absl::Status error);
  absl::Status EveryError() const;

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

KNOBS_INTERNAL_END
