// Converts between an option's values and the form that they have in a Dynamic
// and in a dump.

#pragma once

#include "knobs/dynamic.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// `value` must be valid.
Dynamic ToDynamic(const Domain& domain, const Value& value);

// The result is yet to be validated.
Value FromDynamic(const Type& type, const Dynamic& dynamic);

// Returns the JSON Schema of a domain's values.
Dynamic::Map JsonSchemaOf(const Domain& domain);

KNOBS_INTERNAL_END
