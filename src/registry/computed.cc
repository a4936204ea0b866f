#include "registry/computed.h"

#include <set>
#include <vector>

#include "registry/proposal.h"
#include "registry/registry.h"
#include "registry/variable_names.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

bool StillHolds(const Layer& input) ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  const Entry& entry = input.entry;
  const State& state = entry.state();
  return state.env_read &&
         SameValueAndError(input, *entry.SeenByDefaults(state)) &&
         (entry.definition().mutability != Mutability::kStartup ||
          state.latched != nullptr);
}

std::set<const Entry*> FindDoubtful()
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  std::set<const Entry*> doubtful;
  const auto is_doubtful = [&](const LayerPtr& input) {
    return doubtful.count(&input->entry) != 0;
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (const Entry* entry : GetRegistry().computed) {
      for (const LayerPtr& input : entry->definition().inputs) {
        if (is_doubtful(input) || !StillHolds(*input)) {
          grew |= doubtful.insert(entry).second;
        }
      }
    }
  }
  return doubtful;
}

}  // namespace

void ReviewComputedDefinitions() {
  Proposal proposal;
  {
    const MutexLock lock(registry_mutex);
    const std::set<const Entry*> doubtful = FindDoubtful();
    if (doubtful.empty()) return;
    for (Entry* entry : GetRegistry().computed) {
      if (doubtful.count(entry) == 0) continue;
      proposal.Add(*entry, [](State& state) { state.ForgetFirstReading(); });
    }
  }
  // A commit is refused only inside the user's code, where nothing has changed.
  proposal.Commit(CommitChecks::kNone).IgnoreError();
}

void WarnOfChangedInputs() {
  std::vector<Entry*> computed;
  {
    const MutexLock lock(registry_mutex);
    computed = GetRegistry().computed;
  }
  for (const Entry* entry : computed) {
    const Definition& definition = entry->definition();
    if (!entry->CopyState().layers.empty()) continue;
    for (const LayerPtr& input : definition.inputs) {
      const LayerPtr now = input->entry.Winner(input->entry.CopyState());
      if (SameValue(input->value, now->value) ||
          now->origin.SameSource({kFromCode}) ||
          now->origin.SameSource({kFromVariable}) ||
          now->origin.SameSource({kFromDefault})) {
        continue;
      }
      const Domain& domain = input->entry.domain();
      const std::string variable = VariableOf(input->entry);
      WarnOnce(Cat(
          entry->name, " keeps its default, ",
          DisplayBriefly(definition.domain, definition.default_layer->value),
          ": its default or spec read ", domain.name, " as ",
          DisplayBriefly(domain, input->value), ", and does not see ",
          DisplayBriefly(domain, now->value), " from ", now->origin.ToString(),
          variable.empty()
              ? ""
              : Cat("; it would see the variable ", Printable(variable))));
    }
  }
}

KNOBS_INTERNAL_END
