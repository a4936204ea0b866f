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

// Returns a value to stand in for a default that is not valid. An item that is
// out of bounds becomes the bound, and one that does not fit the type becomes
// the first choice, 1 or no time. `value` must be of the right kind.
Value NearestValue(const Domain& domain, const Value& value);

// Call both of these on a new domain before Validate. The first checks the
// choices. The second checks the bounds, and converts them to the domain's
// type.
absl::Status CompleteDomain(Domain& domain, const Value& default_value);
absl::Status CompleteBounds(Domain& domain);

KNOBS_INTERNAL_END
