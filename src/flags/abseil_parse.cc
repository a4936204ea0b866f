#include "flags/abseil_parse.h"

#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "base/platform.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/lookup.h"
#include "core/winners.h"
#include "flags/bridge/parser.h"
#include "flags/catalog.h"

KNOBS_INTERNAL_BEGIN
namespace {

struct OpenParse {
  std::vector<Report> reports;

  // The layer that this parse has given each list and map so far.
  std::map<const Entry*, std::weak_ptr<const Layer>> layers;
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

}  // namespace

void BeginAbseilParse() {
  const MutexLock lock(flags_mutex);
  OpenParseLocked().layers.clear();
}

absl::Status CommitFlag(std::string_view name, std::string_view text,
                        const OriginKind& kind, bool only_if_default) {
  const bool parsing = kind.source == Source::kFlag;
  Entry* entry =
      parsing && FindBuiltinFlag(name) == nullptr ? FindEntry(name) : nullptr;
  const bool may_repeat = entry != nullptr && HasItems(entry->type);
  std::vector<Report> reports;
  const auto propose = [&](Proposal& proposal) {
    GivenFlags given(proposal, kind);
    given.only_if_default = only_if_default;
    if (name == kPrintFlag) given.program = ProgramName();
    if (const LayerPtr earlier = may_repeat ? GivenEarlier(*entry) : nullptr)
      given.repeated.Add(*entry, earlier->value, earlier->origin);
    given.Add(name, text);
    reports = given.Finish();
  };
  const auto commit =
      Commit(parsing ? CommitMode::kStep : CommitMode::kChange, propose);
  if (!commit.ok()) return commit.status();
  if (!reports.empty())
    std::atexit([] { WarnUnlessOk(EndAbseilParse(/*succeeded=*/true)); });
  const LayerPtr layer = may_repeat ? FindLayer(*entry, kFromFlag) : nullptr;
  const MutexLock lock(flags_mutex);
  OpenParse& parse = OpenParseLocked();
  if (may_repeat) parse.layers[entry] = layer;
  for (Report& report : reports) parse.reports.push_back(std::move(report));
  return absl::OkStatus();
}

absl::Status EndAbseilParse(bool succeeded) {
  std::vector<Report> reports;
  {
    const MutexLock lock(flags_mutex);
    OpenParseLocked().layers.clear();
    if (succeeded) reports.swap(OpenParseLocked().reports);
  }
  return PrintReports(reports);
}

KNOBS_INTERNAL_END
