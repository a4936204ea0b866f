#include "admin/recent_changes.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "base/text.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN

constexpr size_t kMostRecent = 50;

void RecentChanges::Add(const std::vector<Change>& changes) {
  const absl::Time now = absl::Now();
  const std::lock_guard<std::mutex> lock(mutex_);
  for (size_t i = std::min(changes.size(), kMostRecent); i-- > 0;) {
    const auto& [name, before, after, origin, actor] = changes[i];
    items_.push_front({now,
                       {name, Shorten(before, kExcerptBytes),
                        Shorten(after, kExcerptBytes), origin, actor}});
    if (items_.size() > kMostRecent) items_.pop_back();
  }
}

std::vector<RecentChanges::Item> RecentChanges::NewestFirst() const {
  std::unique_lock<std::mutex> lock(mutex_);
  std::vector<Item> items(items_.begin(), items_.end());
  lock.unlock();
  for (auto& [time, change] : items) {
    const absl::StatusOr<AnyOption> option = Config::Global().Find(change.name);
    if (!option.ok() || option->Info().secret)
      change.before = change.after = kSecretText;
  }
  return items;
}

KNOBS_INTERNAL_END
