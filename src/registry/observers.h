// The user's functions that a commit calls: rules before it takes effect, and
// callbacks after.

#ifndef KNOBS_SRC_REGISTRY_OBSERVERS_H_
#define KNOBS_SRC_REGISTRY_OBSERVERS_H_

#include <functional>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "base/errors.h"
#include "knobs/subscription.h"
#include "option/entry.h"

namespace knobs::internal {

// What one commit does to one option.
struct Change {
  const LayerPtr& old_winner() const { return entry->Winner(before); }
  const LayerPtr& new_winner() const { return entry->Winner(after); }

  Entry* entry;
  State before;
  State after;
};

// The record of one commit: each option that it touches, in the order first
// touched. The commit is checked, installed and announced from this record.
using Changes = absl::InlinedVector<Change, 1>;

using ObserverFunction = std::function<absl::Status(const Changes&)>;

// Adds a callback on `entry`, or a rule if `entry` is null. A callback is also
// called now, with no changes. Calls of one function never overlap: if one is
// running, its thread calls the function again and the newcomer does not wait.
Subscription AddObserver(const Entry* entry, ObserverFunction function);

// Calls every rule, and adds their errors to `errors`.
void RunRules(const Changes& changes, Errors& errors)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex);

// Calls the callbacks of the options in `changes`. If some throw, the rest are
// still called, and then the first exception is thrown again.
void RunCallbacks(const Changes& changes) ABSL_LOCKS_EXCLUDED(commit_mutex);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_OBSERVERS_H_
