#include "sources/start_up.h"

#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/containers.h"
#include "base/platform.h"
#include "base/typos.h"
#include "registry/computed.h"
#include "registry/lookup.h"
#include "registry/registry.h"
#include "registry/variable_names.h"
#include "sources/first_reading.h"

KNOBS_INTERNAL_BEGIN
namespace {

void WarnOfMisspeltVariables(const std::vector<Entry*>& entries) {
  std::vector<std::string> known;
  std::unordered_set<std::string> in_use;
  known.reserve(entries.size());
  for (const Entry* entry : entries) {
    for (std::string& variable : VariablesOf(*entry)) {
      if (entry->definition().hidden) {
        in_use.insert(std::move(variable));
      } else {
        known.push_back(std::move(variable));
      }
    }
  }
  std::vector<std::string> given = VariableNames();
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
  FindTypos({given.begin(), given.end()}, {known.begin(), known.end()},
            [&](size_t i, std::string_view name) {
              if (meant[i] != given[i]) meant[i] = name;
            });
  for (size_t i = 0; i < given.size(); ++i) {
    if (meant[i].empty() || meant[i] == given[i]) continue;
    WarnOnce(Cat("no option reads the variable ", QuoteName(given[i]),
                 "; did you mean ", Printable(meant[i]), "?"));
  }
}

// With the prefix APP_, the adopted flag `n` has the variable of the option
// app_n.
void WarnOfSharedVariables(const std::vector<Entry*>& entries) {
  std::map<std::string, const Entry*> readers;
  std::vector<std::string> warnings;
  {
    const MutexLock lock(registry_mutex);
    if (GetRegistry().adopted.empty()) return;
    for (const Entry* entry : entries) {
      const LayerPtr layer = entry->state().layers.Find({kFromVariable});
      if (layer == nullptr) continue;
      const Entry* first =
          readers.emplace(layer->origin.name, entry).first->second;
      if (first == entry ||
          (first->adoption == nullptr && entry->adoption == nullptr))
        continue;
      warnings.push_back(
          Cat(layer->origin.ToString(), " sets both ", first->name, " and ",
              entry->name,
              "; adopt flags with another prefix, or give the option an .env"));
    }
  }
  for (const std::string& warning : warnings) WarnOnce(warning);
}

absl::Status FindError(const Entry& entry, const State& state) {
  const LayerPtr variable = state.layers.Find({kFromVariable});
  return (variable ? variable : entry.Winner(state))->error;
}

}  // namespace

absl::Status CommitAtStartUp(Proposal& proposal, HiddenByFlag hidden) {
  const std::vector<Entry*> entries = AllEntries();
  for (Entry* entry : entries)
    ReadEnvironmentOnce(*entry, proposal.variables());
  WarnOfMisspeltVariables(entries);
  WarnOfSharedVariables(entries);
  std::map<std::string_view, absl::Status> excused;
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : entries) {
      // The proposal may yet hide a default, so the commit looks again.
      if (FindError(*entry, entry->state()).ok()) continue;
      proposal.Add(*entry, [&, entry](const State& state) {
        if (hidden == HiddenByFlag::kError ||
            state.layers.Find({kFromFlag}) == nullptr) {
          proposal.Fail(FindError(*entry, state));
        } else {
          excused[entry->name] = FindError(*entry, state);
        }
      });
    }
  }
  absl::Status status = proposal.Commit();
  if (!status.ok()) return status;
  for (const auto& [name, error] : excused) {
    WarnUnlessOk(About(Cat("--", name, " hides a bad variable"), error));
  }
  WarnOfChangedInputs();
  return status;
}

KNOBS_INTERNAL_END
