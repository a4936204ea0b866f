// Validates a value of an option, which may run the user's parser and check.

#pragma once

#include "absl/status/statusor.h"
#include "option/layer.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN

// Calls Validate in a UserCodeScope, and completes its error.
absl::StatusOr<Value> ValidateOption(const Domain& domain, const Input& input,
                                     const Origin& origin, UserCheck check);

// Runs the user's check on a layer whose value is otherwise valid.
absl::Status RunCheck(const Layer& layer);

KNOBS_INTERNAL_END
