// The user's functions that a commit calls: rules before it takes effect, and
// callbacks after.

#pragma once

#include <functional>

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

// The record of one commit: each option that it touches, in the order first
// touched. Rules and callbacks are given this record.
using Transitions = absl::InlinedVector<Transition, 1>;

// A callback always returns OK.
using ObserverFunction = std::function<absl::Status(const Transitions&)>;

// Adds a callback on `entry`, or a rule if `entry` is null. A callback is also
// called now, with no changes. Calls of one function never overlap.
Subscription AddObserver(const Entry* entry, ObserverFunction function);

// Calls every rule, and returns their errors together.
absl::Status RunRules(const Transitions& changes)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex);

// Calls the callbacks of the options in `changes`. If some throw, the rest are
// still called, and then the first exception is thrown again.
void RunCallbacks(const Transitions& changes) ABSL_LOCKS_EXCLUDED(commit_mutex);

KNOBS_INTERNAL_END
