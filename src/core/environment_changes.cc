#include "core/environment_changes.h"

#include <set>
#include <utility>
#include <vector>

#include "base/containers.h"
#include "core/commit.h"
#include "core/drafts.h"
#include "core/registry.h"
#include "core/source_table.h"
#include "core/variable_names.h"
#include "core/winners.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns the options that have read their variables, and have other ones under
// one policy than under the other.
std::vector<Entry*> ReadersAffected(const EnvPolicy* a, const EnvPolicy* b) {
  std::vector<Entry*> affected;
  const MutexLock lock(registry_mutex);
  for (Entry* entry : EntriesLocked()) {
    if (entry->initialized() && !entry->retired() &&
        VariablesOf(*entry, a) != VariablesOf(*entry, b))
      affected.push_back(entry);
  }
  return affected;
}

}  // namespace

absl::Status ReloadEnvironment(absl::Span<Entry* const> entries,
                               CommitMode mode) {
  const auto propose = [&](Proposal& proposal) {
    Variables& variables = proposal.variables();
    for (Entry* entry : entries) {
      if (!HasVariable(*entry, variables) && !FindLayer(*entry, kFromVariable))
        continue;
      proposal.Edit(*entry, [&variables](Draft& draft) {
        draft.ReadVariable(variables);
        return absl::OkStatus();
      });
    }
  };
  return Commit(mode, propose).status();
}

void ForgetEnvironment(absl::Span<Entry* const> entries) {
  const auto forget = [](Draft& draft) {
    State& state = draft.state;
    if (state.is_held_back() &&
        state.winner->origin.SameSource({kFromVariable}))
      state.winner = state.after_restart;
    state.layers.Withdraw({kFromVariable});
    state.initialized = false;
    return absl::OkStatus();
  };
  // A commit is refused only inside the user's code, where nothing has changed.
  Commit(CommitMode::kRestore, [&](Proposal& proposal) {
    for (Entry* entry : entries) proposal.Edit(*entry, forget);
  }).IgnoreError();
}

absl::Status ChangeEnvPolicy(EnvPolicy policy) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  status.Update(About("the prefix", CheckVariableName(policy.prefix)));
  if (!status.ok()) return status;
  // The policy comes first, because a check or rule may be an option's first
  // use.
  const EnvPolicy* next = KeepPolicy(std::move(policy));
  const EnvPolicy* old = ExchangeEnvPolicy(next);
  const std::vector<Entry*> readers = ReadersAffected(old, next);
  status = ReloadEnvironment(readers, CommitMode::kChange);
  if (status.ok()) return status;

  ExchangeEnvPolicy(old);
  const std::set<Entry*> earlier(readers.begin(), readers.end());
  std::vector<Entry*> since = ReadersAffected(old, next);
  EraseIf(since, [&](Entry* entry) { return earlier.count(entry) != 0; });
  ForgetEnvironment(since);
  return status;
}

void ProposeSecretFile(const SecretFile& file, Proposal& proposal) {
  const auto edit = [&file](Draft& draft) {
    const LayerPtr old = draft.state.layers.Find({kFromVariable});
    const OriginDetails* details = old ? old->origin.details.get() : nullptr;
    if (details == nullptr || details->file != file.path ||
        details->content_hash == file.Hash())
      return absl::OkStatus();
    const LayerPtr layer =
        LayerOfSecretFile(*draft.entry, draft.state, old->origin.name, file);
    // A file that has been bad from the start has nothing to lose.
    if (!layer->error.ok())
      return old->error.ok() ? layer->error : absl::OkStatus();
    draft.state.layers.Put(layer);
    draft.checked = layer.get();
    return absl::OkStatus();
  };
  const MutexLock lock(registry_mutex);
  const SourceRecord* record =
      SourceTable::Get().Find({kFromSecretFile, file.path});
  if (record == nullptr) return;
  for (Entry* entry : record->entries) proposal.Edit(*entry, edit);
}

KNOBS_INTERNAL_END
