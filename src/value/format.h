// Writes values and domains as text, and splits that text into items again. A
// list or map has two forms:
//
//   plain         a,b            a=1,b=2           or one item on each line
//   bracketed     ["a", "b"]     {"a": 1, "b": 2}
//
// The text of a nested type is JSON.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text.h"
#include "knobs/internal/value.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// Returns the canonical text of a valid value or item. The text parses back to
// the value, except for an optional "".
std::string ToText(const Domain& domain, const Value& value);

// The same for an item. A Dynamic's string has no quotes here.
std::string ItemText(const Domain& domain, const Value& value);

// Returns ToText, or kSecretText for a secret.
std::string PublicText(const Domain& domain, const Value& value);

// Returns a valid value for people: unambiguous, printable and never a secret.
std::string Display(const Domain& domain, const Value& value);

// Like Display, but cuts a long value short, for an error or a warning.
std::string DisplayBriefly(const Domain& domain, const Value& value);

// Returns the text of a value that may not belong to the domain, for an error.
std::string InvalidText(const Domain& domain, const Value& value);

// A domain's bounds and choices as text.
struct LimitsAsText {
  // Returns text such as "int32, at least 1". `type` may be empty.
  std::string ToString(std::string_view type) const;

  std::optional<std::string> min;
  std::optional<std::string> max;
  std::vector<std::string> choices{};
};
LimitsAsText LimitsOf(const Domain& domain);

// Returns what help calls a flag's value, such as "INT32", or "" for a bool.
std::string ValueName(const Domain& domain);

// Returns the type with its limits, as in "int32, at least 1".
std::string Summary(const Domain& domain);

// Returns the error "expected ...", which describes one item of the domain.
absl::Status Expected(const Domain& domain);

// These two return a list or map of strings, which are still to be parsed.
// `text` has no whitespace around it.
absl::StatusOr<Value> SplitPlain(const Type& type, std::string_view text);

// Returns nothing unless `text` has the bracketed form. An item needs no quotes
// unless it is "null", or has a comma, bracket, quote or line break.
std::optional<Value> SplitBracketed(const Type& type, std::string_view text);

// True if `text` opens a bracket that cannot be a part of its first item, as
// that of "[::1]:80" is.
bool IsSurelyBracketed(const Type& type, std::string_view text);

// For other text. True for one string in brackets, as in "[a-z]", unless it is
// an IPv6 address.
bool HasTwoReadings(const Domain& domain, std::string_view text);

// True if `text` is a word for null, and the type is an optional but no string.
bool ClearsOptional(const Type& type, std::string_view text);

// Returns about as many as a split would give items.
size_t CountSeparators(std::string_view text);

KNOBS_INTERNAL_END
