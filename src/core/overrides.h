// Validates an override, for a guard or a context.

#pragma once

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/internal/layer_set.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// If the override is valid, this also makes the option's readers look in their
// thread's table from now on. It allocates nothing for a valid scalar.
absl::StatusOr<Value> ValidateOverride(Entry& entry, const Input& input,
                                       const Origin& origin);

// Returns this thread's overrides, over its values of `entries`.
LayerSetPtr FreezeOnThisThread(const std::vector<Entry*>& entries);

// Makes a context of values that must be valid together, in no special order.
// Options that take no overrides are as Context::FromJson describes.
absl::StatusOr<LayerSetPtr> MakeContext(
    const std::vector<std::pair<Entry*, Value>>& values, const Origin& origin);

KNOBS_INTERNAL_END
