// Converts between an option's values and the form that they have in a Dynamic
// and in a dump.

#pragma once

#include <array>

#include "knobs/dynamic.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// JSON has no such numbers, so a dump gives them as strings.
inline constexpr std::array<const char*, 3> kNonFinite = {"nan", "inf", "-inf"};

// `value` must be valid.
Dynamic ToDynamic(const Domain& domain, const Value& value);

// The result is yet to be validated.
Value FromDynamic(const Type& type, const Dynamic& dynamic);

KNOBS_INTERNAL_END
