// Writes values and domains as text.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "knobs/internal/domain.h"

KNOBS_INTERNAL_BEGIN

inline constexpr std::string_view kSecretText = "<secret>";
// For a bad variable.
inline constexpr std::string_view kErrorText = "<error>";

// Returns the canonical text of a valid value or item. The text parses back to
// the value, except for a list item with a comma and an optional "".
std::string ToText(const Domain& domain, const Value& value);

// Returns a list or map as ["a", "b"] or {"a": "1"}, which carries any items.
std::string QuotedItems(const Domain& domain, const Value& value);

// Returns ToText, or kSecretText for a secret.
std::string PublicText(const Domain& domain, const Value& value);

// Returns a valid value for people: unambiguous, printable and never a secret.
std::string Display(const Domain& domain, const Value& value);

// Like Display, but cuts a long value short, for an error or a warning.
std::string DisplayBriefly(const Domain& domain, const Value& value);

// Returns the text of a value that may not belong to the domain, for an error.
std::string InvalidText(const Domain& domain, const Value& value);

// Returns the choices or bounds, as in "at least 1", or "" if there are none.
std::string Limits(const Domain& domain);

// Returns the type with its limits, as in "int32, at least 1".
std::string Summary(const Domain& domain);

// Returns the error "expected ...", which describes one item of the domain.
absl::Status Expected(const Domain& domain);

KNOBS_INTERNAL_END
