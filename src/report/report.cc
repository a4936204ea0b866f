// Writes the documents that describe options: tables in Markdown, and a JSON
// Schema.

#include "report/report.h"

#include <array>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns Markdown that shows `text` as it is, on one line. GitHub would keep
// the escapes in a URL that it made a link of, so this makes sure that it finds
// none.
std::string Markdown(std::string_view text) {
  std::string out = EscapeHtml(
      absl::StrReplaceAll(ProseOnOneLine(text), {{"\\", "\\\\"},
                                                 {"`", "\\`"},
                                                 {"*", "\\*"},
                                                 {"[", "\\["},
                                                 {"]", "\\]"},
                                                 {"|", "\\|"},
                                                 {"~", "\\~"},
                                                 {"$", "\\$"},
                                                 {"#", "\\#"},
                                                 {"://", "\\://"},
                                                 {"www.", "www\\."}}));
  // An underscore within a word starts no emphasis.
  for (size_t i = 0; (i = out.find('_', i)) != std::string::npos; ++i) {
    if (i == 0 || !absl::ascii_isalnum(static_cast<unsigned char>(out[i - 1])))
      out.insert(i++, "\\");
  }
  return out;
}

std::string RowFor(const Described& option) {
  const OptionInfo& info = option.info;
  return Cat("| `", info.name, "` | ", Markdown(option.Summary()), " | ",
             Markdown(DefaultOf(option.why)), " | ", Markdown(info.env), " | ",
             Markdown(option.HelpWithNotes()), " |\n");
}

using JsonObject = Dynamic::Map;

// Returns the schema of an object that holds the names below `section`, or all
// of them if that is empty. Each is a reference to the top level's property.
JsonObject SectionSchema(std::string_view section, const JsonObject& names) {
  const std::string start = section.empty() ? "" : Cat(section, "_");
  JsonObject properties;
  JsonObject patterns;
  for (auto it = names.lower_bound(start);
       it != names.end() && StartsWith(it->first, start); ++it) {
    const std::string key = it->first.substr(start.size());
    const Dynamic reference =
        JsonObject{{"$ref", Cat("#/properties/", it->first)}};
    properties[key] = reference;
    if (key.find('_') == std::string::npos) continue;
    // The pattern needs a "-" or ".", or an editor would report each error
    // twice.
    patterns[Cat("^(?=.*[-.])", absl::StrReplaceAll(key, {{"_", "[-._]"}}),
                 "$")] = reference;
  }
  if (section.empty())
    patterns["^(\\.|x-)"] = JsonObject{{"description", "Holds YAML anchors."}};
  JsonObject schema = {{"type", Dynamic::List{"object", "null"}},
                       {"additionalProperties", false}};
  if (!properties.empty()) schema["properties"] = std::move(properties);
  if (!patterns.empty()) schema["patternProperties"] = std::move(patterns);
  return schema;
}

}  // namespace

std::string Described::Summary() const {
  return Cat(info.type, info.limits.empty() ? "" : ", ", info.limits);
}

ABSL_ATTRIBUTE_COLD std::string Described::HelpWithNotes() const {
  std::string help = info.help;
  if (info.required) help += " Required.";
  if (info.repeatable) help += " Repeatable.";
  if (info.merge) help += " Sources edit it.";
  if (!info.tags.empty()) help += Cat(" Tags: ", Join(info.tags, ", "), ".");
  for (const std::string& alias : info.aliases)
    help += Cat(" Old name: ", alias, ".");
  if (!info.deprecated.empty()) help += Cat(" Deprecated: ", info.deprecated);
  if (!info.fields.empty())
    help += Cat(" Fields: ", Join(FieldLines(info.fields), " "));
  return help;
}

ABSL_ATTRIBUTE_COLD std::vector<Described> DescribeAll() {
  std::vector<Described> all;
  for (Explanation& why : Config::Global().ExplainAll()) {
    const absl::StatusOr<AnyOption> option = Config::Global().Find(why.name);
    if (option.ok()) all.push_back({option->Info(), std::move(why)});
  }
  return all;
}

std::string DefaultOf(const Explanation& why) {
  const Explanation::Layer* layer = &why.winner;
  for (const Explanation::Layer& hidden : why.hidden) {
    if (layer->source != Source::kDefault) layer = &hidden;
  }
  return layer->error.empty() ? layer->value : std::string(kErrorText);
}

bool DiffersFromDefault(const Explanation& why) {
  const Explanation::Layer& winner = why.winner;
  return !winner.error.empty() ||
         (winner.source != Source::kDefault &&
          (winner.value == kSecretText || winner.value != DefaultOf(why)));
}

const char* NameOfRank(Rank rank) {
  constexpr std::array<const char*, 8> kNames = {
      "default", "preset", "file",     "environment",
      "flag",    "code",   "override", "live"};
  return kNames[static_cast<size_t>(rank)];
}

std::string TimeText(absl::Time time) {
  if (time == absl::InfinitePast() || time == absl::InfiniteFuture()) return "";
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

ABSL_ATTRIBUTE_COLD std::string MarkdownTables() {
  std::map<std::string, std::string> rows_by_group;
  for (const Described& option : DescribeAll())
    rows_by_group[option.info.group] += RowFor(option);
  if (rows_by_group.empty()) rows_by_group[""] = "";
  std::string text;
  for (const auto& [group, rows] : rows_by_group) {
    if (!text.empty()) text += "\n";
    if (!group.empty()) text += Cat("## ", Markdown(group), "\n\n");
    text += Cat("| Option | Type | Default | Variable | Description |\n",
                "|---|---|---|---|---|\n", rows);
  }
  return text;
}

ABSL_ATTRIBUTE_COLD std::string ConfigFileSchema() {
  JsonObject names;
  std::set<std::string> sections;
  const auto add = [&](const std::string& name, const JsonObject& schema) {
    names[name] = schema;
    for (const std::string_view section : SectionsOf(name))
      sections.emplace(section);
  };
  for (const OptionInfo& info : Config::Global().List()) {
    JsonObject schema = *info.schema.map();
    schema["description"] = info.help;
    if (!info.deprecated.empty()) schema["deprecated"] = true;
    add(info.name, schema);
    schema["description"] = Cat("An old name of ", info.name, ".");
    schema["deprecated"] = true;
    for (const std::string& alias : info.aliases) add(alias, schema);
  }
  for (const std::string& section : sections) names.emplace(section, nullptr);
  for (const std::string& section : sections) {
    Dynamic& own = names[section];
    const JsonObject* schema = own.map();
    if (schema == nullptr) {
      own = SectionSchema(section, names);
    } else if (schema->count("type") != 0 &&
               schema->count("additionalProperties") == 0) {
      // Under a map's name, an object is the map's value.
      own = JsonObject{
          {"description", schema->at("description")},
          {"anyOf", Dynamic::List{own, SectionSchema(section, names)}}};
    }
  }
  JsonObject root = SectionSchema("", names);
  names["$schema"] = JsonObject{{"type", "string"}};
  root["$schema"] = "http://json-schema.org/draft-07/schema#";
  root["type"] = "object";
  root["properties"] = std::move(names);
  return Dynamic(std::move(root)).ToJson(/*indent=*/2) + "\n";
}

KNOBS_INTERNAL_END
