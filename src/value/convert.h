// Converts one item from code to exactly an option's type.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "value/domain.h"

KNOBS_INTERNAL_BEGIN

// Range-checks a number, and refuses any change of kind but that of an integer
// to a float. It does not check bounds.
absl::StatusOr<Value> ConvertItem(const Domain& domain, const Value& value);

// Returns a copy in which each enum, class or quantity refers to `type`. That
// must be its own type as another shared library has it, or measure the same.
Value WithType(const ItemType& type, const Value& value);

// Returns the error "`expected`, not a string", or whatever kind `value` is.
absl::Status WrongKind(std::string_view expected, const Value& value);

KNOBS_INTERNAL_END
