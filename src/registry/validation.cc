#include "registry/validation.h"

#include "registry/secrets.h"
#include "registry/user_code.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<Value> ValidateOption(const Domain& domain, const Input& input,
                                     const Origin& origin, UserCheck check) {
  const UserCodeScope scope;
  absl::StatusOr<Value> value = Validate(domain, input, check);
  // The user's parser, like a check, may put a secret in its error.
  if (!value.ok() && domain.type->item->parse != nullptr) {
    value = HideSecrets(value.status(), {});
  }
  if (!scope.error.ok()) value = scope.error;
  if (!value.ok()) {
    value = BadValue(domain, input, origin.ToString(), value.status());
  }
  return value;
}

absl::Status RunCheck(const Layer& layer) {
  const Domain& domain = layer.entry.domain();
  if (!domain.check) return absl::OkStatus();
  return ValidateOption(domain, Input::Of(layer.value), layer.origin,
                        UserCheck::kRun)
      .status();
}

KNOBS_INTERNAL_END
