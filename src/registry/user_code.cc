#include "registry/user_code.h"

#include <utility>

KNOBS_INTERNAL_BEGIN

static thread_local UserCodeScope* innermost = nullptr;

UserCodeScope::UserCodeScope(Reads reads)
    : reads_(reads), outer_(std::exchange(innermost, this)) {}

UserCodeScope::~UserCodeScope() { innermost = outer_; }

absl::Status UserCodeScope::CheckMayWrite() {
  if (innermost == nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "a default, parser, check or rule may read options, but not change them");
}

UserCodeScope* UserCodeScope::Tentative() {
  return innermost != nullptr && innermost->reads_ == Reads::kTentative
             ? innermost
             : nullptr;
}

absl::StatusOr<Value> ValidateOption(const Domain& domain, const Input& input,
                                     const Origin& origin, UserCheck check) {
  const UserCodeScope scope;
  absl::StatusOr<Value> value = Validate(domain, input, check);
  if (!scope.error.ok()) value = scope.error;
  if (!value.ok()) {
    value = BadValue(domain, input, origin.ToString(), value.status());
  }
  return value;
}

KNOBS_INTERNAL_END
