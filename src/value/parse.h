// Gives one item, from text or from code, exactly an option's type. The rules
// are the same for every source.

#pragma once

#include <string_view>
#include "absl/status/statusor.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// The result has exactly the domain's item type, but its bounds are not
// checked. An error says what was expected, and never repeats a secret's text.
absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text);

// True for a string without choices. Whitespace around such a string are kept.
bool IsFreeString(const Domain& domain);

// True if a variable with this text counts as unset.
bool CountsAsUnset(const Domain& domain, std::string_view text);

// Range-checks a number, and refuses any change of kind but that of an integer
// to a float. It does not check bounds.
absl::StatusOr<Value> ConvertItem(const Domain& domain, const Value& value);

// Returns a copy in which each enum, class or quantity refers to `type`. That
// must be its own type as another shared library has it, or measure the same.
Value WithType(const ItemType& type, const Value& value);

// Returns the error "`expected`, not a string", or whatever kind `value` is.
absl::Status WrongKind(std::string_view expected, const Value& value);

KNOBS_INTERNAL_END
