// Rules: the user's conditions across several options.

#pragma once

#include <functional>
#include <string_view>

#include "absl/status/statusor.h"
#include "knobs/internal/layer_set.h"
#include "knobs/subscription.h"

KNOBS_INTERNAL_BEGIN

// A rule is given the values that a commit would change.
using Rule = std::function<absl::Status(LayerSetPtr)>;

// Runs the rule now and, if it holds, on every commit that checks rules.
absl::StatusOr<Subscription> AddRule(std::string_view name, Rule rule);

KNOBS_INTERNAL_END
