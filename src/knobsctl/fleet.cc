// The commands for the fleet that follows a prefix of etcd.
//
// etcd keeps no author or time. So each change of knobsctl's also puts a
// *note*, one key under the status prefix, whose own history then has those.

#include <map>
#include <optional>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "base/text.h"
#include "knobsctl/fleet_status.h"
#include "knobsctl/output.h"
#include "knobsctl/trial.h"

KNOBS_INTERNAL_BEGIN
namespace {

using nlohmann::json;

constexpr size_t kMostRevisionsShown = 100;

struct Revision {
  EtcdKeys changes;
  json note = json::object();
};

class Fleet {
 public:
  explicit Fleet(const CtlCall& call)
      : call_(call), values_(call, call.prefix) {}

  int List() {
    const std::string word =
        call_.words.empty() ? "" : LettersOf(call_.words[0]);
    json keys = json::array();
    std::vector<Row> rows;
    for (const auto& [key, stored] : values_.keys()) {
      if (LettersOf(NameOf(key)).find(word) == std::string::npos) continue;
      const json settings = SettingsFor(key, stored.text);
      keys.push_back({{"name", NameOf(key)},
                      {"text", settings[0]["text"]},
                      {"revision", stored.revision}});
      rows.push_back({NameOf(key),
                      {SettingsText(settings), Colour::kCyan},
                      Cat(stored.revision)});
    }
    if (call_.json) {
      PrintJson({{"keys", keys}});
      return 0;
    }
    PrintTable({"KEY", "VALUE", "REVISION"}, rows);
    if (values_.keys().empty())
      PrintLine(Cat("There is no key under ", call_.prefix, "."));
    ExplainHiding();
    return 0;
  }

  int History() {
    const std::map<uint64_t, Revision> history = ReadHistory();
    json entries = json::array();
    for (auto it = history.rbegin();
         it != history.rend() && entries.size() < kMostRevisionsShown; ++it)
      entries.push_back(EntryFor(it->first, it->second));
    call_.json ? PrintJson({{"history", entries}}) : PrintHistory(entries);
    ExplainHiding();
    return 0;
  }

  int Status() {
    status().ExpectSome();
    const json processes =
        status().Processes(values_.LastPut(), values_.keys().size());
    const bool is_ok = CountIn(processes, "error") == 0;
    call_.json ? PrintJson({{"ok", is_ok}, {"processes", processes}})
               : PrintProcesses(processes, /*only_trouble=*/false);
    return is_ok ? 0 : 1;
  }

  int Change() {
    Revision change = Plan();
    const bool is_tried = !call_.force && CanTry(call_);
    json reply = {
        {"dry_run", call_.dry_run},
        {"tried", is_tried},
        {"hidden", json::array()},
        {"needs_restart", is_tried ? Try(change) : std::vector<std::string>()},
        {"undone", undone_},
        {"entry", EntryFor(0, change)}};
    if (call_.wait) status().ExpectSome();
    if (call_.wait) status().StartWatch();
    const uint64_t revision = call_.dry_run ? 0 : Write(change);
    reply["entry"]["id"] = revision;
    if (!call_.json) PrintWritten(reply);
    bool is_ok = !call_.wait || call_.dry_run;
    try {
      is_ok = is_ok || Wait(revision, change, reply);
    } catch (const Refused& error) {  // The reply must still tell of the write.
      reply["error"] = error.what();
      PrintError(error.what());
    }
    if (call_.json) PrintJson(reply);
    return is_ok ? 0 : 1;
  }

 private:
  std::string NameOf(const std::string& key) const {
    return key.substr(call_.prefix.size());
  }
  std::string NoteKey() const { return call_.status_prefix + "last-change"; }

  FleetStatus& status() {
    return status_ ? *status_ : status_.emplace(call_, values_);
  }
  EtcdRange& notes() {
    return notes_ ? *notes_ : notes_.emplace(values_, NoteKey());
  }

  static size_t CountIn(const json& processes, const char* state) {
    return static_cast<size_t>(absl::c_count_if(
        processes,
        [&](const json& process) { return process["state"] == state; }));
  }

  // Learns the options from the fleet, and from the process or the program.
  void LearnNames() {
    if (std::exchange(has_names_, true)) return;
    for (const std::string& name : status().Secrets())
      secrets_.insert(LettersOf(name));
    try {
      if (!CanTry(call_)) return;
      for (const auto& [name, is_secret] : OptionsForTrial(call_))
        is_secret ? secrets_.insert(LettersOf(name))
                  : known_.insert(Lower(name));
    } catch (const Refused& error) {
      PrintError(Cat("some values may be hidden: ", error.what()));
    }
  }

  // etcd does not know which keys are secrets. So a value is shown only if its
  // key is known to name an option, and neither that nor a part of the text is
  // a secret's name.
  bool MayShow(const std::string& key, const std::string& text) {
    LearnNames();
    const std::string name = NameOf(key);
    const std::string letters = LettersOf(text);
    for (const std::string& secret : secrets_) {
      if (secret == LettersOf(name) || absl::StrContains(letters, secret + "="))
        return false;
    }
    const uint64_t revision = values_.RevisionOf(key);
    return known_.count(Lower(NameOfKey(name))) != 0 ||
           (revision != 0 && status().Knows(name, revision));
  }

  // Returns a value in the form that a process's history has.
  json SettingsFor(const std::string& key,
                   const std::optional<std::string>& text) {
    if (!text) return json::array();
    const bool may_show = MayShow(key, *text);
    has_hidden_ = has_hidden_ || !may_show;
    return json::array({{{"text", may_show ? json(*text) : json()}}});
  }

  void ExplainHiding() const {
    if (!has_hidden_ || call_.json) return;
    PrintLine({CanTry(call_)
                   ? "A hidden value is a secret, or its key names no option."
                   : "A hidden value may be a secret. To see those that are "
                     "not, give -s or --program.",
               Colour::kFaint});
  }

  json EntryFor(uint64_t id, const Revision& revision) {
    json edits = json::array();
    bool puts = false;
    for (const EtcdKey& key : revision.changes) {
      puts = puts || key.text.has_value();
      edits.push_back({{"name", NameOf(key.key)},
                       {"before", SettingsFor(key.key, key.previous)},
                       {"after", SettingsFor(key.key, key.text)}});
    }
    const json undoes = revision.note.value("undoes", json());
    return {{"id", id},
            {"time", revision.note.value("time", json())},
            {"actor", revision.note.value("actor", json())},
            {"action", !undoes.is_null() ? "undo"
                       : puts            ? "set"
                                         : "unset"},
            {"undoes", undoes},
            {"edits", edits}};
  }

  std::map<uint64_t, Revision> ReadHistory() {
    std::map<uint64_t, Revision> history;
    for (auto& [id, changes] : values_.ReadHistory())
      history[id].changes = std::move(changes);
    for (const auto& [id, changes] : notes().ReadHistory()) {
      const json note = json::parse(changes[0].text.value_or(""), nullptr,
                                    /*allow_exceptions=*/false);
      if (history.count(id) == 0 || !note.is_object()) continue;
      history[id].note = note;
      // If no process reports, none could say that it has since become a
      // secret.
      for (const std::string name : note.value("tried", json::array())) {
        if (!status().empty()) known_.insert(Lower(name));
      }
    }
    return history;
  }

  EtcdKey ChangeOf(const std::string& key,
                   std::optional<std::string> text) const {
    const auto found = values_.keys().find(key);
    if (found == values_.keys().end()) return {key, std::move(text)};
    return {key, std::move(text), found->second.revision, found->second.text};
  }

  Revision Plan() {
    Revision change = {
        {},
        {{"actor", call_.actor},
         {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::Now(),
                                   absl::UTCTimeZone())}}};
    if (call_.command == "undo") {
      PlanUndo(change);
    } else if (call_.command == "set") {
      for (const auto& [name, text] : call_.Assignments())
        change.changes.push_back(ChangeOf(call_.prefix + name, text));
    } else {
      for (const std::string& name :
           std::set(call_.words.begin(), call_.words.end())) {
        if (!change.changes
                 .emplace_back(ChangeOf(call_.prefix + name, std::nullopt))
                 .previous)
          throw Refused(Cat("there is no key ", call_.prefix, name));
      }
    }
    notes();  // The write is refused if another note comes after this.
    return change;
  }

  void PlanUndo(Revision& change) {
    const std::map<uint64_t, Revision> history = ReadHistory();
    std::set<uint64_t> undone;
    for (auto it = history.end(); it != history.begin();) {
      const auto& [id, past] = *--it;
      if (past.note.contains("undoes"))
        undone.insert(past.note["undoes"].get<uint64_t>());
      if (past.note.contains("undoes") || undone.count(id) != 0) continue;
      change.note["undoes"] = id;
      undone_ = EntryFor(id, past);
      for (const EtcdKey& key : past.changes) {
        if (change.changes.emplace_back(ChangeOf(key.key, key.previous))
                .previous != key.text)
          throw Refused(
              Cat(Printable(key.key), " has changed since revision ", id));
      }
      return;
    }
    throw Refused(
        "there is no change to undo in the history that etcd has kept");
  }

  std::vector<std::string> Try(Revision& change) {
    std::map<std::string, std::string> texts;
    for (const auto& [key, stored] : values_.keys())
      texts[NameOf(key)] = *stored.text;
    std::vector<std::string> new_keys;
    for (const EtcdKey& key : change.changes) {
      texts.erase(NameOf(key.key));
      if (key.text) texts[NameOf(key.key)] = *key.text;
      if (call_.command == "set") new_keys.push_back(NameOf(key.key));
    }
    change.note["tried"] = new_keys;
    return TryPrefix(call_, texts, new_keys);
  }

  uint64_t Write(const Revision& change) {
    EtcdKeys changes = change.changes;
    changes.push_back(
        {NoteKey(),
         change.note.dump(-1, ' ', true, json::error_handler_t::replace),
         notes().RevisionOf(NoteKey())});
    const uint64_t revision = values_.WriteIfUnchanged(changes);
    if (revision != 0) return revision;
    throw Refused(Cat(
        "someone else changed ", call_.prefix,
        " meanwhile, so nothing was written; see `history`, and try again"));
  }

  static void PrintWritten(const json& reply) {
    const json& entry = reply["entry"];
    PrintUndone(reply["undone"]);
    for (const json& edit : entry["edits"]) {
      PrintLine({Cat(TextIn(edit, "name"), ": ", SettingsText(edit["before"]),
                     " -> ", SettingsText(edit["after"])),
                 Colour::kGreen});
    }
    PrintCaveats(reply);
    if (reply["tried"] == false)
      PrintLine({"It was not tried first.", Colour::kYellow});
    PrintLine(reply["dry_run"] == true
                  ? "This was a dry run."
                  : Cat("Written as revision ", entry["id"].dump(), "."));
  }

  // Returns true if every process has taken the change.
  bool Wait(uint64_t revision, const Revision& change, json& reply) {
    status().Await(revision);
    const json processes = reply["processes"] = status().Processes(revision);
    const size_t current = CountIn(processes, "current");
    bool is_ok = current == processes.size() && current != 0;
    std::vector<std::string> remarks;
    for (const EtcdKey& key : change.changes) {
      const std::string name = NameOf(key.key);
      const auto count = [&](const char* list) {
        return static_cast<size_t>(absl::c_count_if(
            processes,
            [&](const json& one) { return ListsKey(one, list, name); }));
      };
      if (const size_t unaware = key.text ? count("ignored") : 0) {
        remarks.push_back(Cat(name, " is no option of ", unaware, " of them."));
        is_ok = is_ok && unaware < processes.size();
      }
      if (const size_t hidden = count("hidden"))
        remarks.push_back(Cat(name, " is hidden by a higher source on ", hidden,
                              " of them."));
      if (const size_t held = count("needs_restart"))
        remarks.push_back(
            Cat(name, " waits for a restart of ", held, " of them."));
    }
    reply["ok"] = is_ok;
    if (call_.json) return is_ok;
    PrintLine(
        {Cat(current, " of ", processes.size(), " processes have applied it."),
         is_ok ? Colour::kGreen : Colour::kRed});
    for (const std::string& remark : remarks)
      PrintLine({remark, Colour::kYellow});
    PrintProcesses(processes, /*only_trouble=*/true);
    return is_ok;
  }

  const CtlCall& call_;
  EtcdRange values_;
  std::optional<EtcdRange> notes_;
  std::optional<FleetStatus> status_;
  json undone_;
  bool has_names_ = false;
  std::set<std::string> known_;    // Names, in lower case.
  std::set<std::string> secrets_;  // Their letters.
  bool has_hidden_ = false;
};

}  // namespace

int RunOnFleet(const CtlCall& call) {
  Fleet fleet(call);
  if (call.command == "list") return fleet.List();
  if (call.command == "history") return fleet.History();
  return call.command == "status" ? fleet.Status() : fleet.Change();
}

KNOBS_INTERNAL_END
