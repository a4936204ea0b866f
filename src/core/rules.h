// Rules: the user's conditions across several options.

#pragma once

#include <functional>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/drafts.h"
#include "knobs/internal/layer_set.h"
#include "knobs/subscription.h"

KNOBS_INTERNAL_BEGIN

// A rule is given the values that a commit would change.
using Rule = std::function<absl::Status(LayerSetPtr)>;

// Runs the rule now and, if it holds, on every commit that checks rules.
absl::StatusOr<Subscription> AddRule(std::string_view name, Rule rule);

// Runs every rule on the values that settled drafts would give. While a value
// is held back, it also checks those that a restart would give.
absl::Status CheckRules(Drafts& drafts, const Committed& commit)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex);

KNOBS_INTERNAL_END
