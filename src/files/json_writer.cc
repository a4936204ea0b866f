// Users keep dumps: what is written here must load in every later release.

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "files/report.h"
#include "nlohmann/json.hpp"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

using Json = nlohmann::json;

// All in ASCII, so that no value can drive a terminal.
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
  // A float is 0.1, not 0.10000000149, unless reading that as a double first
  // would round it twice.
  const auto brief = Decode<double>(
      *ParseItem({.type = &kType<double>}, ToText(domain, value)));
  return static_cast<float>(brief) == Decode<float>(value) ? brief : exact;
}

Json ToJson(const Domain& domain, const Value& value) {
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
      for (const Value& item : value.items) {
        list.push_back(ToJson(domain, item));
      }
      return list;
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

Json ItemSchema(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  Json schema = {{"type", "string"}};
  if (type.kind == Kind::kBool) {
    schema["type"] = "boolean";
  } else if (type.kind == Kind::kFloat) {
    schema["type"] = "number";
  } else if (type.kind == Kind::kSigned || type.kind == Kind::kUnsigned) {
    schema = {{"type", "integer"},
              {"minimum", LowestOf(type)},
              {"maximum", HighestOf(type)}};
  }
  for (const auto& [keyword, bound] :
       {std::pair("minimum", domain.min), std::pair("maximum", domain.max)}) {
    if (bound != nullptr && ToJson(domain, *bound).is_number()) {
      schema[keyword] = ToJson(domain, *bound);
    }
  }
  if (type.kind == Kind::kFloat &&
      !(schema.contains("minimum") && schema.contains("maximum"))) {
    AllowType(schema, "string");
    schema["pattern"] = "^(nan|-?inf)$";
  }
  for (const Choice& choice : domain.choices) {
    schema["enum"].push_back(choice.name);
  }
  return schema;
}

Json OptionSchema(const Entry& entry) {
  const Domain& domain = entry.domain();
  Json schema = ItemSchema(domain);
  if (entry.type->list) schema = {{"type", "array"}, {"items", schema}};
  if (entry.type->optional) {
    AllowType(schema, "null");
    if (schema.contains("enum")) schema["enum"].push_back(nullptr);
  }
  schema["description"] = entry.about.help;
  if (!entry.about.deprecated.empty()) schema["deprecated"] = true;
  if (!domain.secret) {
    schema["default"] = ToJson(domain, entry.default_box->value);
  }
  return schema;
}

}  // namespace

absl::StatusOr<std::string> JsonValues(const std::vector<Row>& rows) {
  Json::object_t object;
  for (const auto& [entry, winner] : rows) {
    if (entry->domain().secret) continue;
    if (!winner.fault.ok()) return winner.fault;
    Json value = ToJson(entry->domain(), winner.box->value);
    if ((value.is_string() || value.is_array()) && !IsUtf8(value)) {
      return absl::InvalidArgumentError(
          Cat(entry->name, ": JSON cannot hold the value from ",
              winner.origin.ToString(), ", which is not UTF-8"));
    }
    object.emplace_hint(object.end(), entry->name, std::move(value));
  }
  return Serialize(std::move(object));
}

std::string JsonSchema(const std::vector<Row>& rows) {
  Json properties = {{"$schema", {{"type", "string"}}}};
  for (const Row& row : rows) {
    const std::string name(row.entry->name);
    Json schema = properties[name] = OptionSchema(*row.entry);
    schema["description"] = Cat("An old name of ", name, ".");
    schema["deprecated"] = true;
    for (const std::string& alias : row.entry->about.aliases) {
      properties[alias] = schema;
    }
  }
  return Serialize({{"$schema", "http://json-schema.org/draft-07/schema#"},
                    {"type", "object"},
                    {"properties", properties},
                    {"additionalProperties", false}});
}

}  // namespace knobs::internal
