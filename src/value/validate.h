// The one place that parses or converts a value and decides whether it is
// valid. Options, overrides, schemas and GetEnv all come here.

#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "value/fault.h"
#include "value/item.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// A caller that skips the user's `.check` validates the value again later. The
// checks of fields always run.
enum class UserCheck : uint8_t { kRun, kSkip };

// Parses or converts `input` to exactly the domain's type, and applies the
// choices, the bounds and the user's check. Allocates nothing for a valid
// scalar. An error gives only the first reason; `faults` is given the rest.
absl::StatusOr<Value> Validate(const Domain& domain, const Input& input,
                               UserCheck check = UserCheck::kRun,
                               Faults* faults = nullptr);

// Returns the domain for an option's default. That of a required option is only
// a placeholder, so it need not be within the limits.
inline Domain DomainOfDefault(Domain domain, bool is_required) {
  domain.has_limits = !is_required;
  return domain;
}

// Returns a value within the domain's choices and bounds. A default that reads
// a bad option must be handed something, though its result is then dropped.
Value SomeValidValue(const Domain& domain);

// True if a variable with this text counts as unset.
bool CountsAsUnset(const Domain& domain, std::string_view variable,
                   std::string_view text);

// Returns a copy in which each enum, class or quantity refers to the domain's
// own ItemType, and not to one in another shared library.
Value WithOwnTypes(const Domain& domain, const Value& value);

KNOBS_INTERNAL_END
