// Validates an override, for a guard or a context.

#pragma once

#include "absl/status/statusor.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// If the override is valid, this also makes the option's readers look in their
// thread's table from now on. It allocates nothing for a valid scalar.
absl::StatusOr<Value> ValidateOverride(Entry& entry, const Input& input,
                                       const Origin& origin);

KNOBS_INTERNAL_END
