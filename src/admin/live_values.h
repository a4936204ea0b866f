// Keeps the live provider and the state file in step with the LiveState.

#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "admin/live_state.h"
#include "knobs/admin.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN

inline constexpr const char* kAdminProvider = "knobs admin";

// One thread at a time may call the members that are not const.
class LiveValues {
 public:
  struct Changed {
    Outcome outcome;
    LiveState state;  // The last entry of its history is the change.
  };

  // `writable` has the options' own names. `file` is absolute, or empty.
  LiveValues(std::filesystem::path file, std::set<std::string> writable)
      : file_(std::move(file)), writable_(std::move(writable)) {}

  // Applies the whole state file, or none of it.
  absl::Status Load();

  // Makes the one change that `edit` adds to the history.
  absl::StatusOr<Changed> Change(
      const std::function<absl::Status(LiveState&)>& edit, bool dry_run);

  // Ends the settings that are due by `now`. One whose end is refused stays,
  // and the source has that error until the next call.
  void Expire(absl::Time now);

  std::shared_ptr<const LiveState> state() const;

  // True if some value has an expiry. This takes no lock, for a forked child.
  bool will_expire() const { return will_expire_; }

  absl::Status CheckWritable(const OptionInfo& info) const;

 private:
  absl::Status CheckWritable(const std::string& name) const;
  absl::Status ProvideWhole(const LiveState& state) const;
  absl::Status Save(LiveState& state);
  void Publish(LiveState state);

  const std::filesystem::path file_;
  const std::set<std::string> writable_;
  std::string saved_;  // What the file held when it was last read or written.

  std::atomic<bool> will_expire_{false};
  mutable std::mutex mutex_;  // Guards only the pointer.
  std::shared_ptr<const LiveState> state_ = std::make_shared<LiveState>();
};

KNOBS_INTERNAL_END
