#include "knobsctl/output.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>

#include "absl/strings/str_split.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

// NO_COLOR is the usual way to turn colour off.
bool HasColour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 &&
         (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string Painted(const std::string& text, Colour colour,
                    int descriptor = STDOUT_FILENO) {
  constexpr std::array<const char*, 6> kCodes = {"",   "2",  "31",
                                                 "32", "33", "36"};
  if (colour == Colour::kPlain || text.empty() || !HasColour(descriptor))
    return text;
  return Cat("\x1b[", kCodes[static_cast<size_t>(colour)], "m", text,
             "\x1b[0m");
}

}  // namespace

void PrintTable(const std::vector<std::string>& columns,
                const std::vector<Row>& rows) {
  if (rows.empty()) return;
  // A wider cell does not widen its column for the other rows.
  constexpr size_t kWidest = 48;
  std::vector<Row> lines(1);
  for (const std::string& column : columns)
    lines[0].emplace_back(column, Colour::kFaint);
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<size_t> widths(columns.size());
  for (Row& line : lines) {
    while (!line.empty() && line.back().text.empty()) line.pop_back();
    for (size_t i = 0; i < line.size(); ++i) {
      line[i].text = Printable(line[i].text);
      const size_t width = Width(line[i].text);
      if (width <= kWidest) widths[i] = std::max(widths[i], width);
    }
  }
  for (const Row& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      std::cout << Painted(line[i].text, line[i].colour);
      const size_t gap =
          widths[i] - std::min(widths[i], Width(line[i].text)) + 2;
      if (i + 1 < line.size()) std::cout << std::string(gap, ' ');
    }
    std::cout << "\n";
  }
}

void PrintLine(const Cell& line) {
  std::cout << Painted(Printable(line.text), line.colour) << "\n";
}

void PrintErrorOf(const std::string& subject, const std::string& lines) {
  PrintLine(std::string());
  PrintLine({Cat("The error of ", subject, ":"), Colour::kRed});
  for (const absl::string_view line : absl::StrSplit(lines, '\n'))
    PrintLine({Cat("  ", line), Colour::kRed});
}

void PrintError(const std::string& message) {
  std::cerr << Painted("knobsctl:", Colour::kRed, STDERR_FILENO) << " "
            << PrintableKeepingLines(message) << "\n";
}

void PrintJson(const nlohmann::json& json) {
  constexpr int kIndent = 2;
  std::cout << json.dump(kIndent, ' ', /*ensure_ascii=*/true,
                         nlohmann::json::error_handler_t::replace)
            << "\n";
}

std::string TextIn(const nlohmann::json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? ""
                                                   : found->get<std::string>();
}

std::string ShownValue(const std::string& text) {
  const std::string shown = Shorten(text, kExcerptBytes);
  const bool is_clear = !text.empty() && Trim(text) == text &&
                        text.front() != '"' && Printable(shown) == shown;
  return is_clear ? shown : Quote(shown);
}

std::string SettingsText(const nlohmann::json& settings) {
  std::vector<std::string> texts;
  for (const nlohmann::json& setting : settings) {
    const std::string expires = TextIn(setting, "expires").substr(0, 19);
    texts.push_back(Cat(
        setting.at("text").is_null() ? "<hidden>" : ShownValue(setting["text"]),
        expires.empty() ? "" : Cat(" until ", expires, "Z")));
  }
  return texts.empty() ? "(not set)" : Join(texts, "; ");
}

void PrintUndone(const nlohmann::json& entry) {
  if (entry.is_null()) return;
  const std::string actor = TextIn(entry, "actor");
  PrintLine(Cat("Undoing change ", entry.at("id").dump(),
                actor.empty() ? ""
                              : Cat(", which ", actor, " made at ",
                                    TextIn(entry, "time").substr(0, 19), "Z"),
                "."));
}

void PrintHistory(const nlohmann::json& entries) {
  std::vector<Row> rows;
  for (const nlohmann::json& entry : entries) {
    const std::string time =
        TextIn(entry, "time").substr(0, 19);  // In whole seconds.
    std::string action = TextIn(entry, "action");
    if (!entry.at("undoes").is_null()) action += " " + entry["undoes"].dump();
    Row start = {entry.at("id").dump(), time.empty() ? time : time + "Z",
                 TextIn(entry, "actor"), action};
    for (const nlohmann::json& edit : entry.at("edits")) {
      Row& row = rows.emplace_back(
          std::exchange(start, Row(start.size(), std::string())));
      row.insert(row.end(), {TextIn(edit, "name"),
                             SettingsText(edit.at("before")),
                             {SettingsText(edit.at("after")), Colour::kCyan}});
    }
  }
  PrintTable({"ID", "TIME", "ACTOR", "ACTION", "OPTION", "BEFORE", "AFTER"},
             rows);
  if (rows.empty()) PrintLine(std::string("There is no history."));
}

void PrintCaveats(const nlohmann::json& outcome) {
  for (const nlohmann::json& winner : outcome.at("hidden")) {
    PrintLine({Cat(TextIn(winner, "name"), ": the new value is hidden by ",
                   ShownValue(TextIn(winner, "text")), " from ",
                   TextIn(winner, "from")),
               Colour::kYellow});
  }
  for (const nlohmann::json& name : outcome.at("needs_restart"))
    PrintLine({Cat(name.get<std::string>(), ": a change waits for a restart"),
               Colour::kYellow});
}

KNOBS_INTERNAL_END
