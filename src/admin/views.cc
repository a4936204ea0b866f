#include "admin/views.h"

#include <set>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/text.h"
#include "knobs/files.h"
#include "report/report.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kMostRecent = 50;

struct LiveLayer {
  std::string name;
  Explanation::Layer layer;
  absl::Time expires;
};

// These are from every live provider, but only the admin's own can expire.
std::vector<LiveLayer> LiveLayers(const LiveValues* live) {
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
      std::optional<absl::Time> expires;
      if (own != state->values.end() && StartsWith(layer.origin, own_origin))
        expires = own->second.back().expires;
      found.push_back({why.name, std::move(layer),
                       expires.value_or(absl::InfiniteFuture())});
    }
  }
  return found;
}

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

Dynamic::List WithoutSecrets(std::vector<HistoryEntry> history) {
  HideSecrets(history);
  Dynamic::List list;
  for (auto entry = history.rbegin(); entry != history.rend(); ++entry)
    list.push_back(ToDynamic(*entry));
  return list;
}

// Writes Prometheus's text format.
class MetricsText {
 public:
  using Labels = std::vector<std::pair<const char*, std::string>>;

  void BeginGauge(std::string_view name, std::string_view help) {
    name_ = Cat("knobs_", name);
    text_ += Cat("# HELP ", name_, " ", help, "\n# TYPE ", name_, " gauge\n");
  }

  // Prometheus refuses a series that is repeated, so only the first is kept.
  template <typename Integer>
  void Add(const Labels& labels, Integer value) {
    std::vector<std::string> pairs;
    for (const auto& [label, text] : labels) {
      pairs.push_back(Cat(label, "=\"",
                          absl::StrReplaceAll(Printable(text),
                                              {{"\\", "\\\\"}, {"\"", "\\\""}}),
                          "\""));
    }
    const std::string series =
        pairs.empty() ? name_ : Cat(name_, "{", Join(pairs, ","), "}");
    if (series_.insert(series).second) text_ += Cat(series, " ", value, "\n");
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::set<std::string> series_;
  std::string text_;
};

}  // namespace

void RecentChanges::Add(const std::vector<Change>& changes) {
  const absl::Time now = absl::Now();
  const std::lock_guard<std::mutex> lock(mutex_);
  for (size_t i = std::min(changes.size(), kMostRecent); i-- > 0;) {
    const auto& [name, before, after, origin, actor] = changes[i];
    items_.push_front({now,
                       {name, Shorten(before, kExcerptBytes),
                        Shorten(after, kExcerptBytes), origin, actor}});
    if (items_.size() > kMostRecent) items_.pop_back();
  }
}

std::vector<RecentChanges::Item> RecentChanges::NewestFirst() const {
  std::unique_lock<std::mutex> lock(mutex_);
  std::vector<Item> items(items_.begin(), items_.end());
  lock.unlock();
  for (auto& [time, change] : items) {
    const absl::StatusOr<AnyOption> option = Config::Global().Find(change.name);
    if (!option.ok() || option->Info().secret)
      change.before = change.after = kSecretText;
  }
  return items;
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
  Dynamic::List beneath;
  for (const Explanation::Layer& layer : option.why.hidden) {
    Dynamic::Map fields = LayerFields(layer);
    fields.emplace("merged", layer.merged);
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
  for (const auto& [name, layer, expires] : LiveLayers(live)) {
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
  return Dynamic::Map{{"history", live != nullptr
                                      ? WithoutSecrets(live->state()->history)
                                      : Dynamic::List()}};
}

std::string AdminViews::Metrics() const {
  MetricsText out;
  const std::vector<SourceInfo> sources = Config::Global().Sources();
  const auto for_each_source = [&](auto value_of) {
    for (const SourceInfo& source : sources) {
      out.Add({{"source", source.name}, {"rank", NameOfRank(source.rank)}},
              value_of(source));
    }
  };
  out.BeginGauge("source_generation",
                 "Commits that changed the source's values.");
  for_each_source([](const SourceInfo& source) { return source.generation; });
  out.BeginGauge("source_last_success_timestamp_seconds",
                 "When the source's content was last accepted, or 0.");
  for_each_source([](const SourceInfo& source) {
    return absl::ToUnixSeconds(std::max(source.loaded_at, absl::UnixEpoch()));
  });
  out.BeginGauge("source_error",
                 "1 if the source's latest content is not in force.");
  for_each_source(
      [](const SourceInfo& source) { return source.error.ok() ? 0 : 1; });

  out.BeginGauge("pending_restarts",
                 "Options whose new value waits for a restart.");
  out.Add({}, Config::Global().NeedsRestart().size());

  const std::vector<LiveLayer> layers = LiveLayers(live);
  out.BeginGauge("live_values",
                 "Values from operators, etcd and other live providers.");
  out.Add({}, layers.size());
  out.BeginGauge("live_value_info", "One of those values.");
  for (const auto& [name, layer, expires] : layers) {
    out.Add({{"option", name},
             {"value", Shorten(layer.text, kExcerptBytes)},
             {"origin", layer.origin}},
            1);
  }
  out.BeginGauge("live_value_expiry_timestamp_seconds",
                 "When a live value ends.");
  for (const auto& [name, layer, expires] : layers) {
    if (expires != absl::InfiniteFuture())
      out.Add({{"option", name}}, absl::ToUnixSeconds(expires));
  }
  return out.text();
}

std::string AdminViews::Page() const {
  PageTable values = {"Live values", {"Option", "Value", "From", "Expires"}};
  for (const auto& [name, layer, expires] : LiveLayers(live))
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

Dynamic ReplyToChange(const Outcome& outcome, const HistoryEntry* entry,
                      bool dry_run) {
  Dynamic::List hidden;
  for (const std::string& name : outcome.hidden) {
    const absl::StatusOr<Explanation> why = Config::Global().Explain(name);
    if (!why.ok()) continue;
    Dynamic::Map fields = LayerFields(why->winner);
    fields.emplace("name", name);
    hidden.emplace_back(std::move(fields));
  }
  return Dynamic::Map{
      {"dry_run", dry_run},
      {"changed", ChangesAsDynamic(outcome.changed)},
      {"hidden", std::move(hidden)},
      {"needs_restart", outcome.needs_restart},
      {"ignored", outcome.ignored},
      {"entry",
       entry != nullptr ? WithoutSecrets({*entry}).front() : Dynamic()}};
}

KNOBS_INTERNAL_END
