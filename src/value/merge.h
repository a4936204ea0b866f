// Applies the edits of an option that has `.merge`.

#pragma once

#include "value/type.h"

KNOBS_INTERNAL_BEGIN

inline bool IsEdit(const Value& value) { return value.mark == Mark::kEdit; }

// Returns what `upper` makes of `lower`, which is `upper` itself unless that is
// an edit. If both are edits, so is the result. Both must be valid.
Value Merge(const Domain& domain, Value lower, const Value& upper);

KNOBS_INTERNAL_END
