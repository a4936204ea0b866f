// Writes this thread's values as JSON and as a table, and both to a directory.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "base/os/os.h"
#include "base/read_file.h"
#include "knobs/files.h"
#include "knobs/version.h"
#include "report/replace_files.h"
#include "report/report.h"

KNOBS_INTERNAL_BEGIN
namespace {

bool HasOnlyUtf8(const Dynamic& value) {
  if (const Dynamic::List* items = value.list())
    return absl::c_all_of(*items,
                          [](const auto& item) { return HasOnlyUtf8(item); });
  if (const Dynamic::Map* items = value.map()) {
    return absl::c_all_of(*items, [](const auto& item) {
      return IsUtf8(item.first) && HasOnlyUtf8(item.second);
    });
  }
  return IsUtf8(value.As<std::string>().value_or(""));
}

// JSON has a string for a number such as inf. That loads back as the number
// only where the option's schema asks for one, which a Dynamic's does not.
bool KeepsNumbers(const Dynamic& value, const Dynamic& schema) {
  const auto member = [](const Dynamic& of, const std::string& key) {
    return of.map() && of.map()->count(key) != 0 ? of.map()->at(key)
                                                 : Dynamic();
  };
  if (const Dynamic::List* items = value.list()) {
    return absl::c_all_of(*items, [&](const Dynamic& item) {
      return KeepsNumbers(item, member(schema, "items"));
    });
  }
  if (const Dynamic::Map* items = value.map()) {
    const Dynamic fields = member(schema, "properties");
    const Dynamic others = member(schema, "additionalProperties");
    return absl::c_all_of(*items, [&](const auto& item) {
      return KeepsNumbers(item.second,
                          others.map() ? others : member(fields, item.first));
    });
  }
  return std::isfinite(value.As<double>().value_or(0)) ||
         member(schema, "type") != Dynamic();
}

// A map that has `.merge` must replace the default of the program that loads
// it.
std::string JsonWithWholeMaps(const Dynamic& values) {
  std::optional<Dynamic::Map> marked;
  for (const auto& [name, value] : *values.map()) {
    if (value.map() == nullptr) continue;
    const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
    if (!option.ok() || !option->Info().merge) continue;
    Dynamic::Map whole = *value.map();
    whole[std::string(kReplaceKey)] = true;
    if (!marked) marked = *values.map();
    (*marked)[name] = std::move(whole);
  }
  constexpr int kIndent = 2;
  return marked ? Dynamic(*std::move(marked)).ToJson(kIndent)
                : values.ToJson(kIndent);
}

absl::StatusOr<std::string> JsonOf(const Dynamic& values) {
  std::string json = JsonWithWholeMaps(values);
  json += '\n';
  if (json.size() > kMaxFileBytes)
    return About("the dump could not be loaded", TooLarge(kMaxFileBytes));
  const bool may_be_bytes = absl::StrContains(json, "\\ufffd");
  for (const auto& [name, value] : *values.map()) {
    const bool is_utf8 = !may_be_bytes || HasOnlyUtf8(value);
    if (is_utf8 && KeepsNumbers(value, {})) continue;
    const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
    if (!option.ok()) return option.status();
    if (is_utf8 && KeepsNumbers(value, option->Info().schema)) continue;
    return InvalidArgument(Cat(name, ": JSON cannot hold the value from ",
                               option->Explain().winner.from,
                               is_utf8 ? ", which has inf or nan in a Dynamic"
                                       : ", which is not UTF-8"));
  }
  return json;
}

std::string Pad(std::string_view text, size_t width) {
  return Cat(text, std::string(width - std::min(width, Width(text)) + 2, ' '));
}

struct TextLine {
  bool differs;
  std::string_view name;
  std::string value;
  std::string from;
};

TextLine LineFor(const Explanation& why) {
  const Explanation::Layer& winner = why.winner;
  if (!winner.error.empty())
    return {true, why.name, std::string(kErrorText), winner.error};
  TextLine line = {DiffersFromDefault(why), why.name, winner.value,
                   winner.source == Source::kDefault ? "default" : winner.from};
  if (line.differs && winner.value != kSecretText)
    line.from += Cat(" (default ", DefaultOf(why), ")");
  return line;
}

std::string TextTable(const std::vector<Explanation>& all) {
  // A value wider than this does not widen the column for the other rows.
  constexpr size_t kWidestValue = 48;
  std::vector<TextLine> lines = {
      {false, "OPTION", "VALUE", "FROM (* differs from the default)"}};
  for (const Explanation& why : all) lines.push_back(LineFor(why));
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
                 Pad(line.value, value_width), line.from, "\n");
  }
  return table;
}

}  // namespace
KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::StatusOr<std::string> DumpJson() {
  const absl::StatusOr<Dynamic> values = Config::Global().Dump();
  if (!values.ok()) return values.status();
  return internal::JsonOf(*values);
}

ABSL_ATTRIBUTE_COLD std::string DumpText() {
  return internal::TextTable(Config::Global().ExplainAll());
}

absl::Status WriteSummary(const FilePath& directory) {
  if (directory.empty())
    return internal::InvalidArgument("the summary's directory is empty text");
  // Both files are of one instant.
  const std::vector<Explanation> all = Config::Global().ExplainAll();
  Dynamic::Map values;
  for (const Explanation& why : all) {
    const absl::StatusOr<AnyOption> option = Config::Global().Find(why.name);
    if (!option.ok() || option->Info().secret) continue;
    if (!why.winner.error.empty())
      return internal::InvalidArgument(why.winner.error);
    values.emplace(why.name, why.winner.data);
  }
  const absl::StatusOr<std::string> json = internal::JsonOf(std::move(values));
  if (!json.ok()) return json.status();
  return internal::ReplaceFiles(
      internal::os::ToText(directory),
      {{"config.json", *json}, {"config.txt", internal::TextTable(all)}});
}

KNOBS_INTERNAL_END_PUBLIC
