#include "admin/views.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "knobs/files.h"
#include "report/report.h"

KNOBS_INTERNAL_BEGIN
namespace {

Dynamic TextOrNull(std::string_view text) {
  return text.empty() ? Dynamic() : Dynamic(std::string(text));
}

Dynamic::Map LayerFields(const Explanation::Layer& layer) {
  return {{"text", layer.text},
          {"value", layer.data},
          {"rank", NameOfRank(layer.source)},
          {"from", layer.from},
          {"error", TextOrNull(layer.error)}};
}

Dynamic::Map OptionFields(const Described& option, const LiveValues* live) {
  const auto& [info, why] = option;
  Dynamic::Map fields = LayerFields(why.winner);
  fields.insert(
      {{"name", info.name},
       {"type", option.Summary()},
       {"help", option.HelpWithNotes()},
       {"group", info.group},
       {"secret", info.secret},
       {"hidden", info.hidden},
       {"changed", DiffersFromDefault(why)},
       {"writable", live != nullptr && live->CheckWritable(info).ok()}});
  return fields;
}

Dynamic::Map ChangeFields(const Change& change) {
  return {{"name", change.name},
          {"before", change.before},
          {"after", change.after},
          {"from", change.origin},
          {"actor", change.actor}};
}

Dynamic ChangesAsDynamic(const std::vector<Change>& changes) {
  Dynamic::List list;
  for (const Change& change : changes) list.emplace_back(ChangeFields(change));
  return list;
}

}  // namespace

std::vector<LiveLayer> AdminViews::LiveLayers() const {
  const auto state = live ? live->state() : std::make_shared<const LiveState>();
  const std::string own_origin = Cat("provider ", kAdminProvider, " by ");
  std::vector<LiveLayer> found;
  for (Explanation& why : Config::Global().ExplainAll()) {
    // What edits make together is followed by the edits themselves.
    if (why.hidden.empty() || !why.hidden.front().merged)
      why.hidden.insert(why.hidden.begin(), std::move(why.winner));
    const auto own = state->values.find(why.name);
    for (Explanation::Layer& layer : why.hidden) {
      if (layer.source != Source::kLive) continue;
      absl::Time expires = absl::InfiniteFuture();
      if (own != state->values.end() && StartsWith(layer.origin, own_origin)) {
        for (const Setting& setting : own->second)
          expires = std::min(expires, setting.expires.value_or(expires));
      }
      found.push_back({why.name, std::move(layer), expires});
    }
  }
  return found;
}

Dynamic AdminViews::Options() const {
  Dynamic::List options;
  for (const Described& option : DescribeAll())
    options.emplace_back(OptionFields(option, live));
  return Dynamic::Map{{"options", std::move(options)}};
}

absl::StatusOr<Dynamic> AdminViews::OneOption(std::string_view name) const {
  const absl::StatusOr<AnyOption> found = Config::Global().Find(name);
  if (!found.ok()) return found.status();
  const Described option = {found->Info(), found->Explain()};
  const bool is_pending = absl::c_any_of(
      Config::Global().NeedsRestart(),
      [&](const Change& change) { return change.name == option.info.name; });
  Dynamic::List beneath;
  for (const Explanation::Layer& layer : option.why.hidden) {
    Dynamic::Map fields = LayerFields(layer);
    fields.insert(
        {{"merged", layer.merged}, {"pending", is_pending && beneath.empty()}});
    beneath.emplace_back(std::move(fields));
  }
  Dynamic::Map fields = OptionFields(option, live);
  fields.insert(
      {{"beneath", std::move(beneath)}, {"inputs", option.why.inputs}});
  return Dynamic(std::move(fields));
}

Dynamic AdminViews::Status() const {
  Dynamic::List sources;
  bool is_ok = true;
  for (const SourceInfo& source : Config::Global().Sources()) {
    is_ok = is_ok && source.error.ok();
    sources.emplace_back(Dynamic::Map{
        {"name", source.name},
        {"rank", NameOfRank(source.rank)},
        {"generation", source.generation},
        {"changed_at", TextOrNull(TimeText(source.changed_at))},
        {"loaded_at", TextOrNull(TimeText(source.loaded_at))},
        {"error",
         source.error.ok() ? Dynamic() : std::string(source.error.message())},
        {"ignored", source.ignored}});
  }
  Dynamic::List values;
  for (const auto& [name, layer, expires] : LiveLayers()) {
    Dynamic::Map fields = LayerFields(layer);
    fields.insert({{"name", name}, {"expires", TextOrNull(TimeText(expires))}});
    values.emplace_back(std::move(fields));
  }
  Dynamic::List changes;
  for (const auto& [time, change] : Recent()) {
    Dynamic::Map fields = ChangeFields(change);
    fields.emplace("time", TimeText(time));
    changes.emplace_back(std::move(fields));
  }
  return Dynamic::Map{
      {"ok", is_ok},
      {"sources", std::move(sources)},
      {"pending_restarts", ChangesAsDynamic(Config::Global().NeedsRestart())},
      {"live", std::move(values)},
      {"recent", std::move(changes)}};
}

Dynamic AdminViews::History() const {
  LiveState state = live != nullptr ? *live->state() : LiveState();
  state.FollowDefinitions();
  Dynamic::List entries;
  for (const HistoryEntry& entry : state.history)
    entries.push_back(ToDynamic(entry));
  std::reverse(entries.begin(), entries.end());
  return Dynamic::Map{{"history", std::move(entries)}};
}

std::string AdminViews::Page() const {
  PageTable values = {"Live values", {"Option", "Value", "From", "Expires"}};
  for (const auto& [name, layer, expires] : LiveLayers())
    values.rows.push_back({name, layer.value, layer.from, TimeText(expires)});
  PageTable changes = {"Recent changes",
                       {"Time", "Option", "Before", "After", "By"}};
  for (const auto& [time, change] : Recent()) {
    changes.rows.push_back(
        {TimeText(time), change.name, change.before, change.after,
         change.actor.empty() ? change.origin : change.actor});
  }
  return DumpHtmlWith({values, changes});
}

Dynamic ReplyToChange(const Outcome& outcome, LiveState state, bool dry_run) {
  state.FollowDefinitions();
  Dynamic entry;
  Dynamic undone;
  if (!state.history.empty()) entry = ToDynamic(state.history.back());
  for (const HistoryEntry& past : state.history) {
    if (past.id == state.history.back().undoes) undone = ToDynamic(past);
  }
  Dynamic::List hidden;
  for (const std::string& name : outcome.hidden) {
    const absl::StatusOr<Explanation> why = Config::Global().Explain(name);
    if (!why.ok()) continue;
    Dynamic::Map fields = LayerFields(why->winner);
    fields.emplace("name", name);
    hidden.emplace_back(std::move(fields));
  }
  return Dynamic::Map{{"dry_run", dry_run},
                      {"changed", ChangesAsDynamic(outcome.changed)},
                      {"hidden", std::move(hidden)},
                      {"needs_restart", outcome.needs_restart},
                      {"ignored", outcome.ignored},
                      {"entry", entry},
                      {"undone", undone}};
}

KNOBS_INTERNAL_END
