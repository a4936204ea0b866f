// Polls the loaded files, and reloads them once a change has held still.

#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "knobs/outcome.h"
#include "knobs/subscription.h"

KNOBS_INTERNAL_BEGIN

using ReloadListener = std::function<void(const absl::StatusOr<Outcome>&)>;

// Without a listener, whatever needs attention is printed as a warning.
Subscription StartWatcher(absl::Duration period, ReloadListener listener);

KNOBS_INTERNAL_END
