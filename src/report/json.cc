#include "report/json.h"

#include <cmath>
#include <cstdint>
#include <utility>

#include "base/errors.h"
#include "nlohmann/json.hpp"
#include "sources/first_reading.h"
#include "value/format.h"
#include "value/parse.h"
#include "value/type.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

using Json = nlohmann::json;

// The output is all ASCII, so that no value can send commands to a terminal.
std::string Serialize(const Json& json, Json::error_handler_t on_bad_utf8 =
                                            Json::error_handler_t::replace) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, on_bad_utf8) + "\n";
}

bool IsUtf8(const Json& json) {
  return Serialize(json) == Serialize(json, Json::error_handler_t::ignore);
}

Json FloatToJson(const Domain& domain, const Value& value) {
  const auto exact = Decode<double>(value);
  if (!std::isfinite(exact)) return ToText(domain, value);
  if (domain.type->item->size == sizeof(double)) return exact;
  // Write the float 0.1 as 0.1, not as 0.10000000149. The long form is needed
  // only if reading the short one through a double gives a different float.
  const auto brief =
      Decode<double>(*ParseItem({&kType<double>}, ToText(domain, value)));
  return static_cast<float>(brief) == Decode<float>(value) ? brief : exact;
}

Json ToJson(const Domain& domain, const Value& value) {
  if (IsQuantity(value.type)) return ToText(domain, value);
  switch (value.kind) {
    case Kind::kNull:
      return nullptr;
    case Kind::kBool:
      return Decode<bool>(value);
    case Kind::kSigned:
      return Decode<int64_t>(value);
    case Kind::kUnsigned:
      return value.bits;
    case Kind::kFloat:
      return FloatToJson(domain, value);
    case Kind::kList: {
      Json list = Json::array();
      for (ItemReader items(value); const Value* item = items.Next();) {
        list.push_back(ToJson(domain, *item));
      }
      return list;
    }
    case Kind::kMap: {
      Json map = Json::object();
      for (ItemReader items(value); const Value* item = items.Next();) {
        map[std::string(items.key())] = ToJson(domain, *item);
      }
      return map;
    }
    default:
      return ToText(domain, value);
  }
}

void AllowType(Json& schema, const char* type) {
  Json& types = schema["type"];
  if (types.is_string()) types = Json::array({types});
  types.push_back(type);
}

// JSON has no such numbers, so a file gives them as strings.
void AllowNonFinite(const Domain& domain, Json& schema) {
  Domain bounds = {&kType<double>};
  bounds.min = domain.min;
  bounds.max = domain.max;
  std::vector<std::string> allowed;
  for (const char* text : {"nan", "inf", "-inf"}) {
    if (Validate(bounds, Input::Text(text)).ok()) allowed.emplace_back(text);
  }
  if (allowed.empty()) return;
  AllowType(schema, "string");
  schema["pattern"] = Cat("^(", Join(allowed, "|"), ")$");
}

Json ItemSchema(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  Json schema = {{"type", "string"}};
  if (type.measure == Measure::kTime) return schema;
  if (type.kind == Kind::kBool) {
    schema["type"] = "boolean";
  } else if (type.kind == Kind::kFloat) {
    schema["type"] = "number";
  } else if (IsInteger(type.kind)) {
    schema = {{"type", "integer"},
              {"minimum", LowestOf(type)},
              {"maximum", HighestOf(type)}};
  }
  for (const auto& [keyword, bound] :
       {std::pair("minimum", domain.min), std::pair("maximum", domain.max)}) {
    if (bound == nullptr) continue;
    const Json number =
        IsQuantity(&type) ? Json(bound->bits) : ToJson(domain, *bound);
    if (number.is_number()) schema[keyword] = number;
  }
  if (IsQuantity(&type)) AllowType(schema, "string");
  if (type.kind == Kind::kFloat) AllowNonFinite(domain, schema);
  for (const Choice& choice : domain.choices) {
    schema["enum"].push_back(choice.name);
  }
  return schema;
}

Json OptionSchema(Entry& entry) {
  const LayerPtr default_layer = CurrentDefault(entry);
  const Domain& domain = entry.domain();
  Json schema = ItemSchema(domain);
  if (IsList(entry.type)) {
    schema = {{"type", "array"}, {"items", schema}};
  } else if (HasItems(entry.type)) {
    schema = {{"type", "object"}, {"additionalProperties", schema}};
  }
  if (entry.type.optional) {
    AllowType(schema, "null");
    if (schema.contains("enum")) schema["enum"].push_back(nullptr);
  }
  schema["description"] = entry.definition().help;
  if (!entry.definition().deprecated.empty()) schema["deprecated"] = true;
  if (!domain.secret) {
    schema["default"] = ToJson(domain, default_layer->value);
  }
  return schema;
}

}  // namespace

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

std::string JsonSchema(const std::vector<Entry*>& entries) {
  Json properties = {{"$schema", {{"type", "string"}}}};
  for (Entry* entry : entries) {
    Json schema = properties[entry->name] = OptionSchema(*entry);
    schema["description"] = Cat("An old name of ", entry->name, ".");
    schema["deprecated"] = true;
    for (const std::string& alias : entry->definition().aliases) {
      properties[alias] = schema;
    }
  }
  return Serialize({{"$schema", "http://json-schema.org/draft-07/schema#"},
                    {"type", "object"},
                    {"properties", properties},
                    {"additionalProperties", false}});
}

KNOBS_INTERNAL_END
