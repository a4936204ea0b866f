// Writes the documents that describe options: tables in Markdown, a JSON Schema
// and the status page.

#include "report/report.h"

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "knobs/files.h"
#include "nlohmann/json.hpp"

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

constexpr std::string_view kPageStart = R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>Options</title>
<style>
:root { color-scheme: light dark; --faint: #59636e; --line: #d1d9e0; --mark: #0969da; --bad: #cf222e }
@media (prefers-color-scheme: dark) {
  :root { --faint: #a4adb8; --line: #3d444d; --mark: #58a6ff; --bad: #ff7b72 }
}
body { max-width: 72rem; margin: 0 auto; padding: 0 1rem 2rem; font: 15px/1.4 system-ui, sans-serif;
       overflow-wrap: anywhere }
header { position: sticky; top: 0; display: flex; flex-wrap: wrap; gap: .4rem 1rem; align-items: center;
         padding: .7rem 0; background: Canvas; border-bottom: 1px solid var(--line) }
h1 { margin: 0; font-size: 1.25rem }
h2 { margin: 1.4rem 0 .4rem; font-size: 1.05rem }
h3, code { margin: 0; font: 14px/1.5 ui-monospace, monospace }
h3 { font-weight: 600 }
code { white-space: pre-wrap }
#filter { flex: 1 1 10rem; min-width: 0; padding: .3rem .5rem; font: inherit; font-size: 16px }
article { display: grid; grid-template-columns: 1fr 1fr; gap: .3rem 1.5rem; padding: .5rem 0 .5rem .7rem;
          border-top: 1px solid var(--line); border-left: 3px solid transparent }
@media (max-width: 44rem) { article { grid-template-columns: 1fr } }
p, ol { margin: 0; padding: 0; list-style: none }
li { max-height: 12rem; overflow-y: auto }
small, li + li, #count { color: var(--faint) }
li + li::before { content: "hides "; font-size: smaller }
li.merged::before { content: "merges " }
.differs { border-left-color: var(--mark) }
.differs li:first-child code { color: var(--mark); font-weight: 600 }
.error { color: var(--bad) }
[hidden] { display: none }
</style>
</head>
<body>
<header>
<h1>Options</h1>
<input id="filter" type="search" placeholder="Filter by any text" aria-label="Filter by any text">
<label><input id="differs" type="checkbox"> Only what differs from its default</label>
<output id="count"></output>
</header>
<main>
)html";

constexpr std::string_view kPageEnd = R"html(</main>
<script>
const [filter, differs, count] = ["filter", "differs", "count"].map(id => document.getElementById(id));
const fold = text => text.toLowerCase().replaceAll("-", "_");
const options = [...document.querySelectorAll("article")].map(node => ({
  node, text: fold((node.parentNode.querySelector("h2")?.textContent ?? "") + "\n" + node.textContent)}));
function show() {
  const words = fold(filter.value).split(/\s+/);
  for (const {node, text} of options) {
    node.hidden = !words.every(word => text.includes(word)) ||
                  (differs.checked && !node.classList.contains("differs"));
  }
  for (const group of document.querySelectorAll("section")) {
    group.hidden = !group.querySelector("article:not([hidden])");
  }
  count.value = options.filter(({node}) => !node.hidden).length + " of " + options.length;
}
filter.oninput = differs.oninput = window.onpageshow = show;
show();
</script>
</body>
</html>
)html";

// No text of the user's goes into an attribute or a script.
std::string HtmlProse(std::string_view text) {
  return EscapeHtml(ProseOnOneLine(text));
}

std::string LayerHtml(const Explanation::Layer& layer) {
  if (!layer.error.empty())
    return Cat("<li class=\"error\">", EscapeHtml(layer.error), "</li>\n");
  return Cat(layer.merged ? "<li class=\"merged\">" : "<li>", "<code>",
             EscapeHtml(layer.value), "</code> <small>from ",
             EscapeHtml(layer.from), "</small></li>\n");
}

std::string OptionHtml(const Described& option) {
  const auto& [info, why] = option;
  std::string facts = option.Summary();
  if (!info.env.empty()) facts += Cat("; variable ", info.env);
  if (!why.inputs.empty()) facts += Cat("; reads ", Join(why.inputs, ", "));
  if (info.mutability == Mutability::kStartup)
    facts += "; a change needs a restart";
  std::string html =
      Cat(DiffersFromDefault(why) ? "<article class=\"differs\">" : "<article>",
          "<div><h3>", HtmlProse(info.name), "</h3>\n<p>",
          HtmlProse(option.HelpWithNotes()), "</p>\n<small>", HtmlProse(facts),
          "</small></div>\n<ol>\n", LayerHtml(why.winner));
  for (const Explanation::Layer& layer : why.hidden) html += LayerHtml(layer);
  return html + "</ol></article>\n";
}

std::string StatusPage() {
  std::map<std::string, std::string> groups;
  for (const Described& option : DescribeAll())
    groups[option.info.group] += OptionHtml(option);
  std::string page(kPageStart);
  for (const auto& [group, options] : groups) {
    page += Cat("<section>\n",
                group.empty() ? "" : Cat("<h2>", HtmlProse(group), "</h2>\n"),
                options, "</section>\n");
  }
  return page.append(kPageEnd);
}

}  // namespace

std::string Described::Summary() const {
  return Cat(info.type, info.limits.empty() ? "" : ", ", info.limits);
}

std::string Described::HelpWithNotes() const {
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

std::vector<Described> DescribeAll() {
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

std::string MarkdownTables() {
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
    } else if (own.contains("type") && !own.contains("additionalProperties")) {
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

std::string knobs::DumpHtml() { return internal::StatusPage(); }
