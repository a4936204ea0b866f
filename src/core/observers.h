// The user's functions that a commit calls: rules before it takes effect, and
// callbacks and listeners after.

#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "knobs/subscription.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// What one commit does to one option.
struct Transition {
  Entry* entry;
  LayerPtr before;  // The layers that win. They may have the same value.
  LayerPtr after;
};

// Each option that one commit touches, in the order first touched.
using Transitions = absl::InlinedVector<Transition, 1>;

// The record of one commit, which every observer is given.
struct Committed {
  Transitions transitions{};
  std::string actor{};
};

// A callback or listener always returns OK.
using ObserverFunction = std::function<absl::Status(const Committed&)>;

// Adds a callback on `entry`, or a rule if `entry` is null. A callback is also
// called now, with no changes. Calls of one function never overlap.
Subscription AddObserver(const Entry* entry, ObserverFunction function);

// Adds a listener, which is called once for each commit, in their order.
Subscription AddListener(ObserverFunction function);

// False if there is no rule, callback or listener. It changes under the lock.
bool HasObservers();

// Calls every rule, and returns their errors together.
absl::Status RunRules(const Committed& commit)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex);

// Queues a commit for the listeners. Call this as the commit takes effect.
void QueueForListenersLocked(const Committed& commit)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Calls the callbacks of the commit's options, and then the listeners. Those of
// adopted flags come first, and `delay` ends after them. If some throw, the
// rest are still called, and then the first exception is thrown again.
void RunCallbacks(const Committed& commit, std::optional<DelayFork>& delay)
    ABSL_LOCKS_EXCLUDED(commit_mutex);

KNOBS_INTERNAL_END
