#include "knobs/env.h"

#include <optional>
#include <string>

#include "base/variables.h"
#include "value/parse.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<Value> GetEnvValue(std::string_view variable, const Type& type,
                                  const Value& fallback) {
  Domain domain = {&type, variable};
  domain.default_object = fallback.class_object();
  const auto validate = [&](Input input, std::string_view origin) {
    absl::StatusOr<Value> value = Validate(domain, input);
    if (!value.ok()) value = BadValue(domain, input, origin, value.status());
    return value;
  };
  absl::StatusOr<Value> if_unset =
      validate(Input::Of(fallback), "the fallback");
  const std::optional<std::string> text = GetVariable(std::string(variable));
  if (!if_unset.ok() || !text.has_value() || CountsAsUnset(domain, *text)) {
    return if_unset;
  }
  return validate(Input::Text(*text), "the environment");
}

KNOBS_INTERNAL_END
