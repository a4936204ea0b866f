// Writes values and domains as text.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/text.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// Returns the canonical text of a valid value or item. The text parses back to
// the value, except for an optional "".
std::string ToText(const Domain& domain, const Value& value);

// Returns ToText, or kSecretText for a secret.
std::string PublicText(const Domain& domain, const Value& value);

// Returns a valid value for people: unambiguous, printable and never a secret.
std::string Display(const Domain& domain, const Value& value);

// Like Display, but cuts a long value short, for an error or a warning.
std::string DisplayBriefly(const Domain& domain, const Value& value);

// Returns the text of a value that may not belong to the domain, for an error.
std::string InvalidText(const Domain& domain, const Value& value);

// A domain's bounds and choices as text.
struct Limits {
  // Returns text such as "int32, at least 1". `type` may be empty.
  std::string ToString(std::string_view type) const;

  std::optional<std::string> min;
  std::optional<std::string> max;
  std::vector<std::string> choices{};
};
Limits LimitsOf(const Domain& domain);

// Returns what help calls a flag's value, such as "INT32", or "" for a bool.
std::string ValueName(const Domain& domain);

// Returns the type with its limits, as in "int32, at least 1".
std::string Summary(const Domain& domain);

// Returns the error "expected ...", which describes one item of the domain.
absl::Status Expected(const Domain& domain);

KNOBS_INTERNAL_END
