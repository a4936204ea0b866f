// The reports that are for people.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "files/report.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

// A longer value pushes its own origin to the right, not everyone's.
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

Line LineFor(const Entry& entry, const Layer& winner) {
  if (winner.box == nullptr) {
    return {true, entry.name, "<error>", std::string(winner.fault.message())};
  }
  const Domain& domain = entry.domain();
  const Value& unset = entry.default_box->value;
  Line line = {false, entry.name, Display(domain, winner.box->value),
               "default"};
  if (winner.origin.source == Source::kDefault) return line;
  line.differs = domain.secret || !SameValue(winner.box->value, unset);
  line.why = winner.origin.ToString();
  if (line.differs && !domain.secret) {
    line.why += Cat(" (default ", Display(domain, unset), ")");
  }
  return line;
}

std::string Markdown(std::string_view raw) {
  const std::string text =
      Printable(absl::StrReplaceAll(ToAbsl(raw), {{"\r\n", " "}, {"\n", " "}}));
  const auto in_word = [&](size_t i) {
    return i < text.size() &&
           absl::ascii_isalnum(static_cast<unsigned char>(text[i]));
  };
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool markup =
        std::string_view("\\`*[]|~$").find(c) != std::string_view::npos ||
        (c == '_' && !(in_word(i - 1) && in_word(i + 1)));
    out += Cat(markup ? "\\" : "", text.substr(i, 1));
  }
  return absl::StrReplaceAll(out,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

}  // namespace

std::string TextTable(const std::vector<Row>& rows) {
  std::vector<Line> lines = {
      {false, "OPTION", "VALUE", "FROM (* differs from the default)"}};
  for (const Row& row : rows) lines.push_back(LineFor(*row.entry, row.winner));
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

std::string MarkdownTable(const std::vector<Row>& rows) {
  std::string table =
      "| Option | Type | Default | Variable | Description |\n"
      "|---|---|---|---|---|\n";
  for (const Row& row : rows) {
    const Entry& entry = *row.entry;
    const std::vector<std::string>& variables = entry.variables;
    std::string help = entry.about.help;
    for (const std::string& alias : entry.about.aliases) {
      help += Cat(" Old name: ", alias, ".");
    }
    if (!entry.about.deprecated.empty()) {
      help += Cat(" Deprecated: ", entry.about.deprecated);
    }
    table +=
        Cat("| `", entry.name, "` | ", Markdown(Summary(entry.domain())), " | ",
            Markdown(Display(entry.domain(), entry.default_box->value)), " | ",
            variables.empty() ? "" : Markdown(variables.front()), " | ",
            Markdown(help), " |\n");
  }
  return table;
}

}  // namespace knobs::internal
