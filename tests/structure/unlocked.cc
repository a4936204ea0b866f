// clang's analysis of locks must refuse every line marked REFUSED, and no
// other.

#include "core/commit.h"
#include "core/registry.h"
#include "core/source_table.h"

KNOBS_INTERNAL_BEGIN

bool Locked(Entry& entry) {
  const MutexLock first(commit_mutex);
  const MutexLock second(registry_mutex);
  return entry.state().retired && EntriesLocked().empty() &&
         SourceTable::Get().records().empty();
}

#ifdef UNLOCKED
void Unlocked(Entry& entry, State& state) {
  (void)entry.state();         // REFUSED
  (void)entry.Install(state);  // REFUSED
  (void)EntriesLocked();       // REFUSED
  (void)SourceTable::Get();    // REFUSED
  (void)RunRules({});          // REFUSED
}

void InTheWrongOrder() {
  const MutexLock first(registry_mutex);
  const MutexLock second(commit_mutex);  // REFUSED
}

void Twice(Proposal& proposal) {
  const MutexLock lock(registry_mutex);
  (void)proposal.TryCommit(CommitMode::kChange);  // REFUSED
}
#endif

KNOBS_INTERNAL_END
