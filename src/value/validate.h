// The one place that decides whether a value is valid. Options, overrides,
// schemas and GetEnv all come here.

#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/internal/domain.h"

KNOBS_INTERNAL_BEGIN

// A caller that skips the user's `.check` validates the value again later.
enum class UserCheck : uint8_t { kRun, kSkip };

// Parses or converts `input` to exactly the domain's type, and applies the
// choices, the bounds and the user's check. Allocates nothing for a valid
// scalar. An error gives only the reason; BadValue completes it.
absl::StatusOr<Value> Validate(const Domain& domain, const Input& input,
                               UserCheck check = UserCheck::kRun);

// Returns `reason` with the domain's name, the input and its origin before it.
absl::Status BadValue(const Domain& domain, const Input& input,
                      std::string_view origin, const absl::Status& reason);

// Returns a value within the domain's choices and bounds, to stand in for a
// default that is outside them.
Value AnyValueOf(const Domain& domain);

// Checks the choices and bounds of a new domain, and converts the bounds to its
// type. Call this before Validate.
absl::Status CompleteDomain(Domain& domain, const Value& default_value);

KNOBS_INTERNAL_END
