#include "flags/abseil_parse.h"

#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/platform.h"
#include "flags/bridge/parser.h"
#include "registry/lookup.h"
#include "registry/naming.h"

KNOBS_INTERNAL_BEGIN
namespace {

struct OpenParse {
  std::vector<Report> reports;

  // The layer that this parse has given each list and map so far.
  std::map<const Entry*, std::weak_ptr<const Layer>> layers;
};

OpenParse& OpenParseLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const parse = new OpenParse;
  return *parse;
}

// Returns null if a saver or Reset has taken the layer away.
LayerPtr GivenEarlier(const Entry& entry) {
  const MutexLock lock(registry_mutex);
  const std::weak_ptr<const Layer>& ours = OpenParseLocked().layers[&entry];
  LayerPtr layer = entry.state().layers.Find({kFromFlag});
  return !ours.owner_before(layer) && !layer.owner_before(ours) ? layer
                                                                : nullptr;
}

}  // namespace

void BeginAbseilParse() {
  const MutexLock lock(registry_mutex);
  OpenParseLocked().layers.clear();
}

absl::Status CommitFlag(std::string_view name, std::string_view text,
                        Setter setter) {
  const bool parsing = setter == Setter::kCommandLine;
  Entry* entry =
      parsing && FindBuiltinFlag(name) == nullptr ? FindEntry(name) : nullptr;
  const bool may_repeat = entry != nullptr && HasItems(entry->type);
  const auto add = [&](GivenFlags& given) {
    given.setter = setter;
    if (name == kPrintFlag) given.program = ProgramName();
    if (const LayerPtr earlier = may_repeat ? GivenEarlier(*entry) : nullptr) {
      given.repeated.Add(*entry, earlier->value, earlier->origin);
    }
    given.Add(name, text);
  };
  auto reports = CommitFlags(add, [&](Proposal& proposal) {
    // A rule may not hold until Abseil has set the last flag.
    return proposal.Commit(parsing ? CommitChecks::kReadable
                                   : CommitChecks::kRules);
  });
  if (!reports.ok()) return reports.status();
  if (!reports->empty())
    std::atexit([] { WarnUnlessOk(EndAbseilParse(/*succeeded=*/true)); });
  const MutexLock lock(registry_mutex);
  OpenParse& parse = OpenParseLocked();
  if (may_repeat) parse.layers[entry] = entry->state().layers.Find({kFromFlag});
  for (Report& report : *reports) parse.reports.push_back(std::move(report));
  return absl::OkStatus();
}

absl::Status EndAbseilParse(bool succeeded) {
  std::vector<Report> reports;
  {
    const MutexLock lock(registry_mutex);
    OpenParseLocked().layers.clear();
    if (succeeded) reports.swap(OpenParseLocked().reports);
  }
  return PrintReports(reports);
}

KNOBS_INTERNAL_END
