#include "report/tables.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "registry/variable_names.h"
#include "report/markdown.h"
#include "sources/first_reading.h"
#include "value/format.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A value wider than this does not widen the column for the other rows.
constexpr size_t kWidestValue = 48;

std::string Pad(std::string_view text, size_t width) {
  return Cat(text, std::string(width - std::min(width, Width(text)) + 2, ' '));
}

struct TextLine {
  bool differs;
  std::string_view name;
  std::string value;
  std::string why;
};

TextLine LineFor(const Layer& winner) {
  Entry& entry = winner.entry;
  if (!winner.error.ok()) {
    return {true, entry.name, std::string(kErrorText),
            std::string(winner.error.message())};
  }
  const Domain& domain = entry.domain();
  TextLine line = {false, entry.name, Display(domain, winner.value), "default"};
  if (winner.origin.kind.source == Source::kDefault) return line;
  line.differs = DiffersFromDefault(winner);
  line.why = winner.origin.ToString();
  if (line.differs && !domain.secret) {
    line.why +=
        Cat(" (default ", Display(domain, CurrentDefault(entry)->value), ")");
  }
  return line;
}

std::string MarkdownRow(Entry& entry) {
  const LayerPtr default_layer = CurrentDefault(entry);
  const Definition& definition = entry.definition();
  return Cat("| `", entry.name, "` | ", Markdown(Summary(definition.domain)),
             " | ", Markdown(Display(definition.domain, default_layer->value)),
             " | ", Markdown(VariableOf(entry)), " | ",
             Markdown(HelpWithNotes(definition)), " |\n");
}

}  // namespace

bool DiffersFromDefault(const Layer& winner) {
  if (!winner.error.ok()) return true;
  return winner.origin.kind.source != Source::kDefault &&
         (winner.entry.domain().secret ||
          !SameValue(winner.value, CurrentDefault(winner.entry)->value));
}

std::string HelpWithNotes(const Definition& definition) {
  std::string help(definition.help);
  if (definition.repeatable) help += " Repeatable.";
  if (!definition.texts().tags.empty())
    help += Cat(" Tags: ", Join(definition.texts().tags, ", "), ".");
  for (const std::string& alias : definition.texts().aliases)
    help += Cat(" Old name: ", alias, ".");
  if (!definition.texts().deprecated.empty())
    help += Cat(" Deprecated: ", definition.texts().deprecated);
  return help;
}

std::string TextTable(const std::vector<LayerPtr>& winners) {
  std::vector<TextLine> lines = {
      {false, "OPTION", "VALUE", "FROM (* differs from the default)"}};
  for (const LayerPtr& winner : winners) lines.push_back(LineFor(*winner));
  size_t name_width = 0;
  size_t value_width = 0;
  for (const TextLine& line : lines) {
    name_width = std::max(name_width, line.name.size());
    const size_t width = Width(line.value);
    if (width <= kWidestValue) value_width = std::max(value_width, width);
  }
  std::string table;
  for (const TextLine& line : lines) {
    table += Cat(line.differs ? "* " : "  ", Pad(line.name, name_width),
                 Pad(line.value, value_width), line.why, "\n");
  }
  return table;
}

std::string MarkdownTable(const std::vector<Entry*>& entries) {
  std::map<std::string_view, std::string> rows_by_group;
  for (Entry* entry : entries)
    rows_by_group[entry->texts().group] += MarkdownRow(*entry);
  if (entries.empty()) rows_by_group[""] = "";
  std::string text;
  for (const auto& [group, rows] : rows_by_group) {
    if (!text.empty()) text += "\n";
    if (!group.empty())
      text += Cat("## ", absl::StrReplaceAll(Markdown(group), {{"#", "\\#"}}),
                  "\n\n");
    text +=
        Cat("| Option | Type | Default | Variable | Description "
            "|\n|---|---|---|---|---|\n",
            rows);
  }
  return text;
}

KNOBS_INTERNAL_END
