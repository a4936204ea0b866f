// Applies the edits of an option that has `.merge`.

#pragma once

#include <string_view>
#include <vector>

#include "value/type.h"

KNOBS_INTERNAL_BEGIN

inline bool IsEdit(const Value& value) { return value.mark == Mark::kEdit; }

// Returns what `upper` makes of `lower`, which is `upper` itself unless that is
// an edit. If both are edits, so is the result. Both must be valid.
Value Merge(const Domain& domain, Value lower, const Value& upper);

// The same for any number of values but none, lowest first.
Value MergeAll(const Domain& domain, std::vector<Value> values);

KNOBS_INTERNAL_END
