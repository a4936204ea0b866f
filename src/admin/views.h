// What the admin shows, as JSON, as Prometheus metrics and as a page.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "admin/live_values.h"
#include "admin/recent_changes.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN

struct LiveLayer {
  std::string name;
  Explanation::Layer layer;
  absl::Time expires;
};

// Both members are null unless ServeAdmin is running.
struct AdminViews {
  Dynamic Options() const;
  absl::StatusOr<Dynamic> OneOption(std::string_view name) const;
  Dynamic Status() const;
  Dynamic History() const;
  std::string Metrics() const;
  std::string Page() const;

  // These are from every live provider, but only the admin's own can expire.
  std::vector<LiveLayer> LiveLayers() const;

  std::vector<RecentChanges::Item> Recent() const {
    return recent != nullptr ? recent->NewestFirst()
                             : std::vector<RecentChanges::Item>();
  }

  const LiveValues* live = nullptr;
  const RecentChanges* recent = nullptr;
};

// Returns the reply to a POST. The change is the last of the history, if any.
Dynamic ReplyToChange(const Outcome& outcome, LiveState state, bool dry_run);

KNOBS_INTERNAL_END
