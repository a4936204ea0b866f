#include "report/json_schema.h"

#include <set>
#include <utility>

#include "absl/strings/str_replace.h"
#include "registry/naming.h"
#include "report/json_value.h"
#include "sources/first_reading.h"
#include "value/type.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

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
  schema["description"] = std::string(entry.definition().help);
  if (!entry.texts().deprecated.empty()) schema["deprecated"] = true;
  if (!domain.secret) {
    schema["default"] = ToJson(domain, default_layer->value);
  }
  return schema;
}

// Returns the schema of an object that holds the names below `section`, or all
// of them if that is empty. Each is a reference to the top level's property.
Json SectionSchema(std::string_view section, const Json& names) {
  const std::string start = section.empty() ? "" : Cat(section, "_");
  Json schema = {{"type", {"object", "null"}}, {"additionalProperties", false}};
  const auto& sorted = names.get_ref<const Json::object_t&>();
  for (auto it = sorted.lower_bound(start);
       it != sorted.end() && StartsWith(it->first, start); ++it) {
    const std::string key = it->first.substr(start.size());
    const Json reference = {{"$ref", Cat("#/properties/", it->first)}};
    schema["properties"][key] = reference;
    if (key.find('_') == std::string::npos) continue;
    // The pattern needs a "-" or ".", or an editor would report each error
    // twice.
    schema["patternProperties"][Cat(
        "^(?=.*[-.])", absl::StrReplaceAll(key, {{"_", "[-._]"}}), "$")] =
        reference;
  }
  return schema;
}

}  // namespace

std::string JsonSchema(const std::vector<Entry*>& entries) {
  Json names = Json::object();
  std::set<std::string> sections;
  for (Entry* entry : entries) {
    Json schema = names[std::string(entry->name)] = OptionSchema(*entry);
    schema["description"] = Cat("An old name of ", entry->name, ".");
    schema["deprecated"] = true;
    for (const std::string& alias : entry->texts().aliases)
      names[alias] = schema;
    for (const std::string_view section : SectionsOf(*entry))
      sections.emplace(section);
  }
  for (const std::string& section : sections) names.emplace(section, nullptr);
  for (const std::string& section : sections) {
    Json& own = names[section];
    if (own.is_null()) {
      own = SectionSchema(section, names);
    } else if (!own.contains("additionalProperties")) {
      // Under a map's name, an object is the map's value.
      own = {{"description", own["description"]},
             {"anyOf", {own, SectionSchema(section, names)}}};
    }
  }
  Json root = SectionSchema("", names);
  root["$schema"] = "http://json-schema.org/draft-07/schema#";
  root["type"] = "object";
  root["properties"] = std::move(names);
  root["properties"]["$schema"] = {{"type", "string"}};
  root["patternProperties"]["^(\\.|x-)"] = {
      {"description", "Holds YAML anchors."}};
  return Serialize(root);
}

KNOBS_INTERNAL_END
