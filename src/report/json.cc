#include "report/json.h"

#include <utility>

#include "base/errors.h"
#include "report/json_value.h"

KNOBS_INTERNAL_BEGIN

static bool IsUtf8(const Json& json) {
  return Serialize(json) == Serialize(json, Json::error_handler_t::ignore);
}

absl::StatusOr<std::string> JsonValues(const std::vector<LayerPtr>& winners) {
  Json::object_t object;
  for (const LayerPtr& layer : winners) {
    const Domain& domain = layer->entry.domain();
    if (domain.secret) continue;
    if (!layer->error.ok()) return layer->error;
    Json value = ToJson(domain, layer->value);
    if ((value.is_string() || value.is_structured()) && !IsUtf8(value)) {
      return InvalidArgument(
          Cat(domain.name, ": JSON cannot hold the value from ",
              layer->origin.ToString(), ", which is not UTF-8"));
    }
    object.emplace_hint(object.end(), domain.name, std::move(value));
  }
  return Serialize(std::move(object));
}

KNOBS_INTERNAL_END
