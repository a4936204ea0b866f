// Runs the user's defaults, parsers, checks and rules, and limits what they do.

#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "option/origin.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN

// While a scope lives, this thread may read options but not change them.
class UserCodeScope {
 public:
  enum class Reads : uint8_t {
    // Reads behave as the program's own do. A default is evaluated this way,
    // because the program goes on to use what it read.
    kNormal,
    // Reads latch nothing, and a bad variable sets `error` and is not fatal.
    kTentative,
  };

  explicit UserCodeScope(Reads reads = Reads::kTentative);
  UserCodeScope(const UserCodeScope&) = delete;
  ~UserCodeScope();

  // Returns FailedPrecondition inside any scope.
  static absl::Status CheckMayWrite();

  // Returns this thread's innermost scope if its reads are tentative, or null.
  static UserCodeScope* Tentative();

  absl::Status error;  // The first error that a tentative read met.

 private:
  Reads reads_;
  UserCodeScope* outer_;
};

// Calls Validate in a UserCodeScope, and completes its error.
absl::StatusOr<Value> ValidateOption(const Domain& domain, const Input& input,
                                     const Origin& origin, UserCheck check);

KNOBS_INTERNAL_END
