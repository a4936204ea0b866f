#include "admin/live_state.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "base/errors.h"
#include "knobs/schema.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr int kStateFormat = 1;
constexpr size_t kMostHistory = 100;

struct StoredState : LiveState {
  int format = 0;
};

Settings SettingsOf(const LiveState& state, const std::string& name) {
  const auto found = state.values.find(name);
  return found != state.values.end() ? found->second : Settings();
}

Settings LastingPast(absl::Time time, Settings settings) {
  EraseIf(settings, [&](const Setting& setting) {
    return setting.expires.has_value() && *setting.expires <= time;
  });
  return settings;
}

// Makes the entry's edits, of which only `name` and `after` are filled in.
void Enact(HistoryEntry entry, LiveState& state) {
  for (SettingsEdit& edit : entry.edits) {
    edit.before = SettingsOf(state, edit.name);
    state.values.erase(edit.name);
    if (!edit.after.empty()) state.values.emplace(edit.name, edit.after);
  }
  entry.id = state.history.empty() ? 1 : state.history.back().id + 1;
  state.history.push_back(std::move(entry));
  if (state.history.size() > kMostHistory)
    state.history.erase(state.history.begin());
}

std::string ExactTimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone());
}

Dynamic SettingsAsDynamic(const Settings& settings) {
  Dynamic::List list;
  for (const auto& [text, actor, expires] : settings) {
    list.emplace_back(Dynamic::Map{
        {"text", text},
        {"actor", actor},
        {"expires", expires ? Dynamic(ExactTimeText(*expires)) : Dynamic()}});
  }
  return list;
}

absl::Status CheckValues(const std::map<std::string, Settings>& values) {
  for (const auto& [name, settings] : values) {
    if (settings.empty() ||
        absl::c_any_of(settings, [](const Setting& one) { return !one.text; }))
      return InvalidArgument(Cat(QuoteName(name), " has no text"));
  }
  return absl::OkStatus();
}

}  // namespace

static Schema<Setting> KnobsSchema(const Setting* /*unused*/) {
  return Schema<Setting>()
      .Field("text", &Setting::text, "", {.secret = true})
      .Field("actor", &Setting::actor, "")
      .Field("expires", &Setting::expires, "");
}

static Schema<SettingsEdit> KnobsSchema(const SettingsEdit* /*unused*/) {
  return Schema<SettingsEdit>()
      .Field("name", &SettingsEdit::name, "")
      .Field("before", &SettingsEdit::before, "")
      .Field("after", &SettingsEdit::after, "");
}

static Schema<HistoryEntry> KnobsSchema(const HistoryEntry* /*unused*/) {
  return Schema<HistoryEntry>()
      .Field("id", &HistoryEntry::id, "", {.min = 1, .max = INT64_MAX / 2})
      .Field("time", &HistoryEntry::time, "")
      .Field("actor", &HistoryEntry::actor, "")
      .Field("action", &HistoryEntry::action, "",
             {.choices = {"set", "unset", "undo", "expire"}})
      .Field("undoes", &HistoryEntry::undoes, "")
      .Field("edits", &HistoryEntry::edits, "");
}

void LiveState::Set(const std::map<std::string, std::string>& texts,
                    const std::string& actor, absl::Time now,
                    std::optional<absl::Duration> lifetime) {
  HistoryEntry entry = {0, now, actor, "set", {}, {}};
  for (const auto& [name, text] : texts) {
    Settings after;
    if (lifetime)
      after = LastingPast(absl::InfiniteFuture(), SettingsOf(*this, name));
    after.push_back({text, actor, std::nullopt});
    if (lifetime) after.back().expires = now + *lifetime;
    entry.edits.push_back({name, {}, std::move(after)});
  }
  Enact(std::move(entry), *this);
}

absl::Status LiveState::Unset(const std::vector<std::string>& names,
                              const std::string& actor, absl::Time now) {
  HistoryEntry entry = {0, now, actor, "unset", {}, {}};
  for (const std::string& name : std::set(names.begin(), names.end())) {
    if (values.count(name) == 0)
      return FailedPrecondition(Cat(name, " was not set here"));
    entry.edits.push_back({name, {}, {}});
  }
  Enact(std::move(entry), *this);
  return absl::OkStatus();
}

// A change that has expired is not skipped. Otherwise an undo that came a
// moment too late would take back an older change.
absl::Status LiveState::Undo(const std::string& actor, absl::Time now) {
  std::set<int64_t> undone;
  for (auto past = history.rbegin(); past != history.rend(); ++past) {
    if (past->undoes) undone.insert(*past->undoes);
    if (past->undoes || past->action == "expire" || undone.count(past->id) != 0)
      continue;
    HistoryEntry entry = {0, now, actor, "undo", past->id, {}};
    for (const SettingsEdit& edit : past->edits)
      entry.edits.push_back({edit.name, {}, LastingPast(now, edit.before)});
    Enact(std::move(entry), *this);
    return CheckValues(values);
  }
  return FailedPrecondition("there is no change to undo");
}

void LiveState::Expire(absl::Time now) {
  for (absl::Time due = NextExpiry(); due <= now; due = NextExpiry()) {
    HistoryEntry entry = {0, due, "expiry", "expire", {}, {}};
    for (const auto& [name, settings] : values) {
      Settings after = LastingPast(due, settings);
      if (after.size() != settings.size())
        entry.edits.push_back({name, {}, std::move(after)});
    }
    Enact(std::move(entry), *this);
  }
}

absl::Time LiveState::NextExpiry() const {
  absl::Time next = absl::InfiniteFuture();
  for (const auto& [name, settings] : values) {
    for (const Setting& setting : settings)
      next = std::min(next, setting.expires.value_or(next));
  }
  return next;
}

Dynamic ToDynamic(const HistoryEntry& entry) {
  Dynamic::List edits;
  for (const SettingsEdit& edit : entry.edits) {
    edits.emplace_back(Dynamic::Map{{"name", edit.name},
                                    {"before", SettingsAsDynamic(edit.before)},
                                    {"after", SettingsAsDynamic(edit.after)}});
  }
  return Dynamic::Map{
      {"id", entry.id},         {"time", ExactTimeText(entry.time)},
      {"actor", entry.actor},   {"action", entry.action},
      {"undoes", entry.undoes}, {"edits", std::move(edits)}};
}

std::string EncodeLiveState(const LiveState& state) {
  Dynamic::Map values;
  for (const auto& [name, settings] : state.values)
    values.emplace(name, SettingsAsDynamic(settings));
  Dynamic::List history;
  for (const HistoryEntry& entry : state.history)
    history.push_back(ToDynamic(entry));
  constexpr int kIndent = 1;
  return Dynamic(Dynamic::Map{{"format", kStateFormat},
                              {"values", std::move(values)},
                              {"history", std::move(history)}})
             .ToJson(kIndent) +
         "\n";
}

absl::StatusOr<LiveState> DecodeLiveState(std::string_view text) {
  const absl::StatusOr<Dynamic> json = Dynamic::FromJson(text);
  if (!json.ok()) return json.status();
  const Dynamic::Map* top = json->map();
  if (top == nullptr || top->count("format") == 0)
    return InvalidArgument("it has no \"format\", so it is no state file");
  if (top->at("format") != kStateFormat) {
    return InvalidArgument(Cat(
        "its format is ", Shorten(top->at("format").ToJson(), kExcerptBytes),
        ", and this release reads only ", kStateFormat));
  }
  const absl::StatusOr<StoredState> stored =
      Schema<StoredState>()
          .Field("format", &StoredState::format, "")
          .Field("values", &StoredState::values, "", {.check = &CheckValues})
          .Field("history", &StoredState::history, "")
          .Parse(*json);
  if (!stored.ok()) return stored.status();
  return LiveState{stored->values, stored->history};
}

KNOBS_INTERNAL_END
