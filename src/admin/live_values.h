// Keeps the live provider and the state file in step with the LiveState.

#pragma once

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

// Takes out of the history the texts of the options that are secrets by now.
void HideSecrets(std::vector<HistoryEntry>& history);

// One thread at a time may call the members that are not const.
class LiveValues {
 public:
  struct Changed {
    Outcome outcome;
    HistoryEntry entry;
  };

  // `writable` has the options' own names. `file` is absolute, or empty.
  LiveValues(std::filesystem::path file, std::set<std::string> writable)
      : file_(std::move(file)), writable_(std::move(writable)) {}

  // Applies the whole state file, or none of it.
  absl::Status Load();

  // Makes the one change that `edit` adds to the history.
  absl::StatusOr<Changed> Change(
      const std::function<absl::Status(LiveState&)>& edit, bool dry_run);

  void Expire();

  std::shared_ptr<const LiveState> state() const;

  absl::Status CheckWritable(const OptionInfo& info) const;

 private:
  absl::Status CheckWritable(const std::string& name) const;
  absl::Status Save(LiveState& state);
  void Publish(LiveState state);

  const std::filesystem::path file_;
  const std::set<std::string> writable_;
  std::string saved_;  // What the file held when it was last read or written.

  mutable std::mutex mutex_;  // Guards only the pointer.
  std::shared_ptr<const LiveState> state_ = std::make_shared<LiveState>();
};

KNOBS_INTERNAL_END
