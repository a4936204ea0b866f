#include "flags/open_parse.h"

#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/libraries.h"
#include "base/locks.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/lookup.h"
#include "core/start_up.h"
#include "core/winners.h"
#include "flags/bridge/parser.h"
#include "flags/gflags_hooks.h"
#include "flags/help.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The registry keeps pointers into this code, even if a plugin brought it.
KNOBS_INTERNAL_ON_LOAD(KeepFlagsLoaded) { KeepLoaded(__FILE__); }

struct OpenParse {
  // The layer that this parse has given each list and map so far.
  std::map<const Entry*, std::weak_ptr<const Layer>> layers;
  std::vector<std::pair<std::string, std::string>> deferred;
  ParseSettings settings;
  std::vector<Report> reports;
  // Those of the last commit, if it succeeds.
  std::vector<Report> last_reports;
};

OpenParse& OpenParseLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(flags_mutex) {
  static auto* const parse = new OpenParse;
  return *parse;
}

// Returns null if a saver or Reset has taken the layer away.
LayerPtr GivenEarlier(const Entry& entry) {
  LayerPtr layer = FindLayer(entry, kFromFlag);
  const MutexLock lock(flags_mutex);
  const std::weak_ptr<const Layer>& ours = OpenParseLocked().layers[&entry];
  return !ours.owner_before(layer) && !layer.owner_before(ours) ? layer
                                                                : nullptr;
}

absl::Status PrintWaitingReports() {
  std::vector<Report> reports;
  {
    const MutexLock lock(flags_mutex);
    reports.swap(OpenParseLocked().reports);
  }
  return PrintReports(reports);
}

// Makes one commit of the parse. A report waits for the end of the parse or,
// failing that, for the program's exit.
absl::Status CommitStep(const OriginKind& kind,
                        absl::FunctionRef<void(GivenFlags&)> add) {
  const bool parsing = kind.source == Source::kFlag;
  std::vector<Report> reports;
  ParseSettings settings;
  if (parsing) {
    const MutexLock lock(flags_mutex);
    settings = OpenParseLocked().settings;
  }
  const auto propose = [&](Proposal& proposal) {
    GivenFlags given(proposal, kind);
    given.settings = settings;
    add(given);
    reports = given.Finish();
    settings = given.settings;
  };
  absl::Status status =
      Commit(propose, parsing ? CommitMode::kStep : CommitMode::kChange);
  if (!status.ok()) return status;

  if (!reports.empty())
    std::atexit([] { WarnUnlessOk(PrintWaitingReports()); });
  const MutexLock lock(flags_mutex);
  OpenParse& parse = OpenParseLocked();
  if (parsing) parse.settings = settings;
  for (Report& report : reports) parse.reports.push_back(std::move(report));
  return status;
}

// The variables of the built-in flags come before the first flag that loads
// something, or else at the end of the parse.
absl::Status TakeVariables() {
  if (!VariablesAreDue()) return absl::OkStatus();
  absl::Status status = CommitStep(kFromFlag, [](GivenFlags& given) {
    given.program = ProgramName();
    given.AddVariables();
  });
  if (status.ok()) NoteVariablesTaken();
  return status;
}

void ProposeRest(Proposal& proposal) {
  GivenFlags given(proposal, kFromFlag);
  given.program = ProgramName();
  std::vector<std::pair<std::string, std::string>> deferred;
  {
    const MutexLock lock(flags_mutex);
    deferred = OpenParseLocked().deferred;
    given.settings = OpenParseLocked().settings;
  }
  given.AddVariables();
  for (const auto& [name, text] : deferred) given.Add(name, text);
  if (const GflagsHooks* gflags = gflags_hooks.load())
    gflags->add_last_flags(given);
  std::vector<Report> reports = given.Finish();
  const MutexLock lock(flags_mutex);
  OpenParseLocked().last_reports.swap(reports);
  OpenParseLocked().settings.checks = given.settings.checks;
}

// After an error, the next call of Validate tries the same flags again.
absl::Status EndParse(const absl::Status& of_commit) {
  bool checks = false;
  {
    const MutexLock lock(flags_mutex);
    OpenParse& parse = OpenParseLocked();
    checks = parse.settings.checks;
    parse.layers.clear();
    if (of_commit.ok()) {
      for (Report& report : std::exchange(parse.last_reports, {}))
        parse.reports.push_back(std::move(report));
      parse.deferred.clear();
      parse.settings = {};
    }
  }
  if (of_commit.ok()) AfterStartUp();
  absl::Status status = of_commit.ok() ? PrintWaitingReports() : of_commit;
  if (checks) ExitAfterCheck(status);
  return status;
}

}  // namespace

void BeginParse() {
  static constexpr ParseHooks kHooks = {&ProposeRest, &EndParse};
  parse_hooks = &kHooks;
  const MutexLock lock(flags_mutex);
  OpenParseLocked().layers.clear();
}

absl::Status CommitFlag(std::string_view name, std::string_view text,
                        const OriginKind& kind, const char* setter,
                        bool only_if_default) {
  const bool parsing = kind.source == Source::kFlag;
  const bool is_builtin = FindBuiltinFlag(name) != nullptr;
  if (parsing && is_builtin && name != kUnknownKeysFlag) {
    if (absl::Status status = TakeVariables(); !status.ok()) return status;
  }
  Entry* entry = parsing && !is_builtin ? FindEntry(name) : nullptr;
  const bool may_repeat = entry != nullptr && HasItems(entry->type);
  absl::Status status = CommitStep(kind, [&](GivenFlags& given) {
    given.setter = setter;
    given.only_if_default = only_if_default;
    if (name == kPrintFlag) given.program = ProgramName();
    if (const LayerPtr earlier = may_repeat ? GivenEarlier(*entry) : nullptr)
      given.repeated.Add(*entry, earlier->value, earlier->origin);
    given.Add(name, text);
  });
  if (!status.ok() || !may_repeat) return status;
  const LayerPtr layer = FindLayer(*entry, kFromFlag);
  const MutexLock lock(flags_mutex);
  OpenParseLocked().layers[entry] = layer;
  return status;
}

void DeferFlag(std::string_view name, std::string_view text) {
  const MutexLock lock(flags_mutex);
  OpenParseLocked().deferred.emplace_back(name, text);
}

void AfterStartUp() {
  NoteVariablesTaken();
  if (const GflagsHooks* gflags = gflags_hooks.load()) gflags->after_start_up();
}

void ExitAfterCheck(const absl::Status& status) {
  ReportUsageError(status);
  std::exit(status.ok() ? 0 : 1);
}

KNOBS_INTERNAL_END
