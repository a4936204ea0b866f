#include "report/tables.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "report/markdown.h"
#include "sources/first_reading.h"
#include "value/format.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A value wider than this does not widen the column for the other rows.
constexpr size_t kWidestValue = 48;

size_t Width(std::string_view text) {
  return static_cast<size_t>(std::count_if(
      text.begin(), text.end(), [](char c) { return !ContinuesUtf8(c); }));
}

std::string Pad(std::string_view text, size_t width) {
  return Cat(text, std::string(width - std::min(width, Width(text)) + 2, ' '));
}

struct Line {
  bool differs;
  std::string_view name;
  std::string value;
  std::string why;
};

Line LineFor(const Layer& winner) {
  const Entry& entry = winner.entry;
  if (!winner.error.ok()) {
    return {true, entry.name, "<error>", std::string(winner.error.message())};
  }
  const Domain& domain = entry.domain();
  const Value& default_value = entry.definition().default_layer->value;
  Line line = {false, entry.name, Display(domain, winner.value), "default"};
  if (winner.origin.kind.source == Source::kDefault) return line;
  line.differs = domain.secret || !SameValue(winner.value, default_value);
  line.why = winner.origin.ToString();
  if (line.differs && !domain.secret) {
    line.why += Cat(" (default ", Display(domain, default_value), ")");
  }
  return line;
}

}  // namespace

std::string TextTable(const std::vector<LayerPtr>& winners) {
  std::vector<Line> lines = {
      {false, "OPTION", "VALUE", "FROM (* differs from the default)"}};
  for (const LayerPtr& winner : winners) lines.push_back(LineFor(*winner));
  size_t name_width = 0;
  size_t value_width = 0;
  for (const Line& line : lines) {
    name_width = std::max(name_width, line.name.size());
    const size_t width = Width(line.value);
    if (width <= kWidestValue) value_width = std::max(value_width, width);
  }
  std::string table;
  for (const Line& line : lines) {
    table += Cat(line.differs ? "* " : "  ", Pad(line.name, name_width),
                 Pad(line.value, value_width), line.why, "\n");
  }
  return table;
}

std::string MarkdownTable(const std::vector<Entry*>& entries) {
  std::string table =
      "| Option | Type | Default | Variable | Description |\n"
      "|---|---|---|---|---|\n";
  for (Entry* entry : entries) {
    const LayerPtr default_layer = CurrentDefault(*entry);
    const Definition& definition = entry->definition();
    const std::vector<std::string>& variables = definition.variables;
    std::string help = definition.help;
    for (const std::string& alias : definition.aliases) {
      help += Cat(" Old name: ", alias, ".");
    }
    if (!definition.deprecated.empty()) {
      help += Cat(" Deprecated: ", definition.deprecated);
    }
    table +=
        Cat("| `", entry->name, "` | ", Markdown(Summary(definition.domain)),
            " | ", Markdown(Display(definition.domain, default_layer->value)),
            " | ", variables.empty() ? "" : Markdown(variables.front()), " | ",
            Markdown(help), " |\n");
  }
  return table;
}

KNOBS_INTERNAL_END
