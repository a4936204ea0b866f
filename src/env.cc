#include "knobs/env.h"

#include <optional>
#include <string>

#include "platform.h"
#include "value/domain.h"
#include "value/value_text.h"

namespace knobs::internal {

absl::StatusOr<Value> GetEnvValue(std::string_view variable, const Type& type,
                                  const Value& fallback) {
  const Domain domain = {.type = &type, .seed = fallback.object};
  const auto accept = [&](Input input, std::string_view origin) {
    absl::StatusOr<Value> value = input.Accept(domain);
    if (!value.ok()) {
      value = input.Refuse(variable, domain, origin, value.status());
    }
    return value;
  };
  absl::StatusOr<Value> unset = accept(Input::Of(fallback), "the fallback");
  const std::optional<std::string> text = GetVariable(std::string(variable));
  if (!unset.ok() || !text.has_value() || CountsAsUnset(domain, *text)) {
    return unset;
  }
  return accept(Input::Text(*text), "the environment");
}

}  // namespace knobs::internal
