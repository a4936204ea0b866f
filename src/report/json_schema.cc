// Writes a JSON Schema of config files, with flat and nested keys.

#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "nlohmann/json.hpp"
#include "report/report.h"

KNOBS_INTERNAL_BEGIN
namespace {

using Json = nlohmann::json;

Json OptionSchema(const OptionInfo& info) {
  Json schema = Json::parse(info.schema.ToJson());
  schema["description"] = info.help;
  if (!info.deprecated.empty()) schema["deprecated"] = true;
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

std::string ConfigFileSchema() {
  Json names = Json::object();
  std::set<std::string> sections;
  const auto add = [&](const std::string& name, const Json& schema) {
    names[name] = schema;
    for (const std::string_view section : SectionsOf(name))
      sections.emplace(section);
  };
  for (const OptionInfo& info : Config::Global().List()) {
    Json schema = OptionSchema(info);
    add(info.name, schema);
    schema["description"] = Cat("An old name of ", info.name, ".");
    schema["deprecated"] = true;
    for (const std::string& alias : info.aliases) add(alias, schema);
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
  return root.dump(2, ' ', /*ensure_ascii=*/true,
                   Json::error_handler_t::replace) +
         "\n";
}

KNOBS_INTERNAL_END
