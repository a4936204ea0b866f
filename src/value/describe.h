// Describes the values of an option or a field, for help and JSON Schema.

#pragma once

#include "knobs/info.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// Fills in the type, limits, default, schema and fields. `fallback` is the
// valid default, or null if there is none.
void Describe(const Domain& domain, const Value* fallback, OptionInfo& info);

KNOBS_INTERNAL_END
