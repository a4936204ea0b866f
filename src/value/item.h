// Parses or converts one item: a value that is no list, map, record or Dynamic.
// The result has exactly the domain's item type, but its bounds are not
// checked. An error says what was expected, and never repeats a secret's text.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// Reads text, by the same rules for every source.
absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text);

// A string may name a choice, or be the text of a class or quantity. A file's
// number with a point or an exponent is read from its digits.
absl::StatusOr<Value> ToItem(const Domain& domain, const Value& value);

// Returns the item that a Dynamic holds for a scalar. Bare text has the type
// that YAML 1.2's core schema gives it.
absl::StatusOr<Value> ToDynamicItem(const Value& value);

// True for a string without choices. Whitespace around such a string is kept.
bool IsFreeString(const Domain& domain);

bool IsWithinBounds(const Limits& limits, const Value& item);

// True if `text` is spelt exactly as a choice, or if there are no choices.
bool IsChoice(const Limits& limits, std::string_view text);

// True for the commonest defaults that Validate would pass unchanged. It does
// not run the user's check. False tells nothing.
bool IsValidAsItIs(const Type& type, const Limits& limits, const Value& value);

// Returns the error "`expected`, not a string", or whatever kind `value` is.
absl::Status WrongKind(std::string_view expected, const Value& value);

// Call both of these on a new spec before it is used. The second also converts
// the bounds to the domain's type.
absl::Status CheckChoices(const Domain& domain);
absl::Status CompleteBounds(const Domain& domain, Limits& limits);

KNOBS_INTERNAL_END
