// The last changes of values, from any source.

#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

// This is thread-safe.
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

KNOBS_INTERNAL_END
