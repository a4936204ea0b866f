#include "sources/start_up.h"

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/containers.h"
#include "base/typos.h"
#include "registry/computed.h"
#include "registry/lookup.h"
#include "registry/registry.h"
#include "sources/first_reading.h"

KNOBS_INTERNAL_BEGIN
namespace {

void WarnOfMisspeltVariables(const std::vector<Entry*>& entries) {
  std::vector<std::string_view> known;
  known.reserve(entries.size());
  for (const Entry* entry : entries) {
    const std::vector<std::string>& variables = entry->definition().variables;
    known.insert(known.end(), variables.begin(), variables.end());
  }
  std::vector<std::string> given = VariableNames();
  std::unordered_set<std::string> in_use;
  {
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : entries) {
      const LayerPtr layer = entry->state().layers.Find({kFromVariable});
      if (layer != nullptr) in_use.insert(layer->origin.name);
    }
  }
  EraseIf(given,
          [&](const std::string& name) { return in_use.count(name) != 0; });
  std::vector<std::string_view> meant(given.size());
  FindTypos({given.begin(), given.end()}, known,
            [&](size_t i, std::string_view name) {
              if (meant[i] != given[i]) meant[i] = name;
            });
  for (size_t i = 0; i < given.size(); ++i) {
    if (meant[i].empty() || meant[i] == given[i]) continue;
    WarnOnce(Cat("no option reads the variable ", QuoteName(given[i]),
                 "; did you mean ", Printable(meant[i]), "?"));
  }
}

absl::Status FindError(const Entry& entry, const State& state) {
  const LayerPtr variable = state.layers.Find({kFromVariable});
  return (variable ? variable : entry.Winner(state))->error;
}

}  // namespace

absl::Status CommitAtStartUp(Proposal& proposal) {
  const std::vector<Entry*> entries = AllEntries();
  for (Entry* entry : entries)
    ReadEnvironmentOnce(*entry, proposal.variables());
  WarnOfMisspeltVariables(entries);
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : entries) {
      // The proposal may yet hide a default, so the commit looks again.
      if (FindError(*entry, entry->state()).ok()) continue;
      proposal.Add(*entry, [entry, &proposal](const State& state) {
        proposal.Fail(FindError(*entry, state));
      });
    }
  }
  absl::Status status = proposal.Commit();
  if (status.ok()) WarnOfChangedInputs();
  return status;
}

KNOBS_INTERNAL_END
