#include "sources/start_up.h"

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/containers.h"
#include "base/platform.h"
#include "base/typos.h"
#include "registry/computed.h"
#include "registry/evaluation.h"
#include "registry/lookup.h"
#include "registry/registry.h"
#include "registry/variable_names.h"
#include "sources/first_reading.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Only the options in `readers` may have read a variable or be hidden.
void WarnOfMisspeltVariables(const std::vector<Entry*>& entries,
                             const std::vector<Entry*>& readers) {
  std::vector<std::string> given = VariableNames();
  std::set<std::string> in_use;
  {
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : readers) {
      const LayerPtr layer = entry->state().layers.Find({kFromVariable});
      if (layer != nullptr) in_use.insert(layer->origin.name);
      if (!entry->hidden()) continue;
      for (const std::string& name : VariablesOf(*entry)) in_use.insert(name);
    }
  }
  EraseIf(given,
          [&](const std::string& name) { return in_use.count(name) != 0; });
  std::vector<std::string> meant(given.size());
  TypoFinder finder({given.begin(), given.end()});
  const bool has_policy = GetRegistry().env_policy.load() != nullptr;
  for (const Entry* entry : entries) {
    // The finder ignores case, so a name can stand for its variable.
    if (entry->is_plain() && !has_policy) {
      finder.Find(entry->name, [&](size_t i) {
        if (meant[i] != given[i]) meant[i] = Upper(entry->name);
      });
    } else if (!entry->hidden()) {
      for (const std::string& variable : VariablesOf(*entry)) {
        finder.Find(variable, [&](size_t i) {
          if (meant[i] != given[i]) meant[i] = variable;
        });
      }
    }
  }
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

// The policy is loaded under the lock, so a new one either is used here or
// finds these options among its readers.
void ReadPlainOptions() {
  EvaluateAll();  // A default may set variables.
  const MutexLock lock(registry_mutex);
  const Registry& registry = GetRegistry();
  const EnvPolicy* policy = registry.env_policy.load();
  std::set<const Entry*> may_be_set;
  const auto note = [&](const Name& name) { may_be_set.insert(name.entry); };
  ForEachVariable([&](std::string_view variable, std::string_view /*text*/) {
    registry.names.ForEachIgnoringCase(variable, note);
    if (policy != nullptr && ConsumePrefix(variable, policy->prefix))
      registry.names.ForEachIgnoringCase(variable, note);
  });
  for (Entry* entry : registry.entries) {
    if (entry->is_plain() && entry->untouched() && may_be_set.count(entry) == 0)
      entry->FindNoVariable();
  }
}

absl::Status CommitAtStartUp(Proposal& proposal, HiddenByFlag hidden) {
  const std::vector<Entry*> entries = AllEntries();
  ReadPlainOptions();
  std::vector<Entry*> readers;
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : entries) {
      if (!entry->only_found_no_variable()) readers.push_back(entry);
    }
  }
  for (Entry* entry : readers)
    ReadEnvironmentOnce(*entry, proposal.variables());
  WarnOfMisspeltVariables(entries, readers);
  WarnOfSharedVariables(readers);
  std::map<std::string_view, absl::Status> excused;
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : readers) {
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
