// Reads one item from text. The rules are the same for every source.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "value/domain.h"

KNOBS_INTERNAL_BEGIN

// The result has exactly the domain's item type, but its bounds are not
// checked. An error says what was expected, and never repeats a secret's text.
absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text);

// True for a string without choices. Whitespace around such a string are kept.
bool IsFreeString(const Domain& domain);

// True if a variable with this text counts as unset.
bool CountsAsUnset(const Domain& domain, std::string_view text);

KNOBS_INTERNAL_END
