// The leased key in which a process tells how far it has followed the prefix.

#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "etcd/replica.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN

// What follows the status prefix in such a key, before the lease's number.
inline constexpr const char* kProcessKeys = "process/";

// It has a thread and a connection of its own, so a slow write holds up no
// change.
class StatusKey {
 public:
  StatusKey(EtcdOptions options, std::string provider);

  // Says that knobs has been given all of `replica`, which `endpoint` has.
  // `hidden` is from the outcome of the last change.
  void Update(const std::string& endpoint, const Replica& replica,
              std::vector<std::string> hidden);

  // These two are for BackgroundThread::Start.
  void Run(BackgroundThread& thread);
  void Interrupt();

 private:
  struct Progress {
    std::string endpoint;
    uint64_t revision = 0;
    size_t keys = 0;
    std::vector<std::string> hidden{};
  };

  std::string Describe(const Progress& progress);
  absl::Status Renew();
  absl::Status Write(const std::string& text);
  Deadline Soon() const {
    return Now() + absl::ToChronoNanoseconds(options_.timeout);
  }

  const EtcdOptions options_;
  const std::string provider_;
  const absl::Duration period_;  // Between two renewals.
  Gateway gateway_{options_};
  uint64_t lease_ = 0;
  std::string written_;
  std::vector<std::string> secrets_;
  std::optional<std::pair<size_t, size_t>> counts_when_listed_;

  std::mutex mutex_;  // Guards the next two.
  Progress progress_;
  bool is_news_ = false;
  std::condition_variable changed_;
};

KNOBS_INTERNAL_END
