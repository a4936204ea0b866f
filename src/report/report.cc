#include "report/report.h"

#include <utility>

#include "base/text.h"

KNOBS_INTERNAL_BEGIN

std::string Described::Summary() const {
  return Cat(info.type, info.limits.empty() ? "" : ", ", info.limits);
}

std::string Described::HelpWithNotes() const {
  std::string help = info.help;
  if (info.required) help += " Required.";
  if (info.repeatable) help += " Repeatable.";
  if (!info.tags.empty()) help += Cat(" Tags: ", Join(info.tags, ", "), ".");
  for (const std::string& alias : info.aliases)
    help += Cat(" Old name: ", alias, ".");
  if (!info.deprecated.empty()) help += Cat(" Deprecated: ", info.deprecated);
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

KNOBS_INTERNAL_END
