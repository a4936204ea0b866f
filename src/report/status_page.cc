// Writes the status page.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "knobs/files.h"
#include "report/report.h"

KNOBS_INTERNAL_BEGIN
namespace {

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
summary { margin: 1rem 0 .3rem; font-size: 1.05rem; font-weight: 700; cursor: pointer }
details div { max-height: 16rem; overflow: auto }
table { width: 100%; min-width: 36rem; border-collapse: collapse; font-size: 14px }
th, td { padding: .2rem 1rem .2rem 0; border-top: 1px solid var(--line); text-align: left; vertical-align: top;
         white-space: pre-wrap }
th { color: var(--faint); font-weight: 400; white-space: nowrap }
td:first-child { min-width: 9rem }
td.short { white-space: pre }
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
  for (const table of document.querySelectorAll("details")) table.hidden = filter.value !== "";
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

// The cells of a column named "Error" are in red.
std::string TableHtml(const PageTable& table) {
  if (table.rows.empty()) return "";
  std::string html = Cat("<details open><summary>", HtmlProse(table.title),
                         "</summary><div tabindex=\"0\"><table>\n<tr>");
  for (const std::string& column : table.columns)
    html += Cat("<th>", HtmlProse(column), "</th>");
  for (const std::vector<std::string>& row : table.rows) {
    html += "</tr>\n<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      const bool is_error =
          i < table.columns.size() && table.columns[i] == "Error";
      constexpr size_t kShort = 24;  // A time must stay on one line.
      html += Cat(is_error                  ? "<td class=\"error\">"
                  : row[i].size() <= kShort ? "<td class=\"short\">"
                                            : "<td>",
                  EscapeHtml(PrintableKeepingLines(row[i])), "</td>");
    }
  }
  return html + "</tr>\n</table></div></details>\n";
}

PageTable SourcesTable() {
  PageTable table = {"Sources",
                     {"Name", "Rank", "Generation", "Last loaded", "Error"}};
  for (const SourceInfo& source : Config::Global().Sources()) {
    table.rows.push_back({source.name, NameOfRank(source.rank),
                          Cat(source.generation), TimeText(source.loaded_at),
                          std::string(source.error.message())});
  }
  return table;
}

PageTable RestartsTable() {
  PageTable table = {"Pending restarts",
                     {"Option", "Now", "After a restart", "From"}};
  for (const Change& change : Config::Global().NeedsRestart())
    table.rows.push_back(
        {change.name, change.before, change.after, change.origin});
  return table;
}

ABSL_ATTRIBUTE_COLD std::string StatusPage(
    const std::vector<PageTable>& tables) {
  std::map<std::string, std::string> groups;
  for (const Described& option : DescribeAll())
    groups[option.info.group] += OptionHtml(option);
  std::string page =
      Cat(kPageStart, TableHtml(SourcesTable()), TableHtml(RestartsTable()));
  for (const PageTable& table : tables) page += TableHtml(table);
  for (const auto& [group, options] : groups) {
    page += Cat("<section>\n",
                group.empty() ? "" : Cat("<h2>", HtmlProse(group), "</h2>\n"),
                options, "</section>\n");
  }
  return page.append(kPageEnd);
}

}  // namespace
KNOBS_INTERNAL_END

std::string knobs::DumpHtml() { return internal::StatusPage({}); }

std::string knobs::DumpHtmlWith(const std::vector<PageTable>& tables) {
  return internal::StatusPage(tables);
}
