#include "admin/live_state.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "base/errors.h"
#include "knobs/config.h"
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

bool Merges(const std::string& name) {
  const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
  return option.ok() && option->Info().merge;
}

bool HasTexts(const Settings& settings) {
  return absl::c_all_of(
      settings, [](const Setting& one) { return one.text.has_value(); });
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
    if (settings.empty() || !HasTexts(settings))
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
    Settings after = SettingsOf(*this, name);
    const bool merges = Merges(name);
    EraseIf(after, [&, &new_text = text](const Setting& old) {
      const bool is_uncovered_later = lifetime && !old.expires;
      return !is_uncovered_later && (!merges || old.text == new_text);
    });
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
  for (size_t i = history.size(); i-- > 0;) {
    const HistoryEntry& past = history[i];
    if (past.undoes) undone.insert(*past.undoes);
    if (past.undoes || past.action == "expire" || undone.count(past.id) != 0)
      continue;
    HistoryEntry entry = {0, now, actor, "undo", past.id, {}};
    for (const SettingsEdit& edit : past.edits) {
      if (HasTexts(edit.before))
        entry.edits.push_back({edit.name, {}, LastingPast(now, edit.before)});
    }
    Enact(std::move(entry), *this);
    return absl::OkStatus();
  }
  return FailedPrecondition("there is no change to undo");
}

void LiveState::Expire(const std::set<absl::Time>& times) {
  HistoryEntry entry = {0, *times.rbegin(), "expiry", "expire", {}, {}};
  for (const auto& [name, settings] : values) {
    Settings after = settings;
    EraseIf(after, [&](const Setting& one) {
      return one.expires && times.count(*one.expires) != 0;
    });
    if (after.size() != settings.size())
      entry.edits.push_back({name, {}, std::move(after)});
  }
  Enact(std::move(entry), *this);
}

std::set<absl::Time> LiveState::ExpiryTimes() const {
  std::set<absl::Time> times;
  for (const auto& [name, settings] : values) {
    for (const Setting& setting : settings) {
      if (setting.expires) times.insert(*setting.expires);
    }
  }
  return times;
}

bool LiveState::FollowDefinitions() {
  std::map<std::string, OptionInfo> infos;
  const auto info_of = [&](const std::string& name) -> const OptionInfo& {
    const auto [info, is_new] = infos.try_emplace(name);
    if (!is_new) return info->second;
    info->second.name = name;
    if (const auto option = Config::Global().Find(name); option.ok())
      info->second = option->Info();
    return info->second;
  };
  // An option that is there under two names keeps both, to be refused.
  const std::map<std::string, Settings> old = std::exchange(values, {});
  for (const auto& [name, settings] : old) {
    const std::string& own = info_of(name).name;
    values.emplace(old.count(own) + values.count(own) == 0 ? own : name,
                   settings);
  }
  bool has_hidden = false;
  for (HistoryEntry& entry : history) {
    for (SettingsEdit& edit : entry.edits) {
      const OptionInfo& info = info_of(edit.name);
      edit.name = info.name;
      for (Settings* settings : {&edit.before, &edit.after}) {
        for (Setting& setting : *settings) {
          if (info.secret)
            has_hidden |= std::exchange(setting.text, std::nullopt).has_value();
        }
      }
    }
  }
  return has_hidden;
}

std::vector<std::string> TextsInForce(const std::string& name,
                                      const Settings& settings) {
  std::vector<std::string> texts;
  for (const Setting& setting : settings) texts.push_back(*setting.text);
  if (texts.size() > 1 && !Merges(name))
    texts.erase(texts.begin(), texts.end() - 1);
  return texts;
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
