// What the admin shows, as JSON, as Prometheus metrics and as a page.

#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "admin/live_values.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN

// The last changes of values, from any source. This is thread-safe.
class RecentChanges {
 public:
  struct Item {
    absl::Time time;
    Change change;
  };

  void Add(const std::vector<Change>& changes);
  std::vector<Item> NewestFirst() const;

 private:
  mutable std::mutex mutex_;
  std::deque<Item> items_;
};

// Both members are null unless ServeAdmin is running.
struct AdminViews {
  Dynamic Options() const;
  absl::StatusOr<Dynamic> OneOption(std::string_view name) const;
  Dynamic Status() const;
  Dynamic History() const;
  std::string Metrics() const;
  std::string Page() const;

  std::vector<RecentChanges::Item> Recent() const {
    return recent != nullptr ? recent->NewestFirst()
                             : std::vector<RecentChanges::Item>();
  }

  const LiveValues* live = nullptr;
  const RecentChanges* recent = nullptr;
};

// Returns the reply to a POST. `entry` may be null.
Dynamic ReplyToChange(const Outcome& outcome, const HistoryEntry* entry,
                      bool dry_run);

KNOBS_INTERNAL_END
