// clang's analysis of locks must refuse every line marked REFUSED, and no
// other.

#include "core/commit.h"
#include "core/registry.h"

KNOBS_INTERNAL_BEGIN

bool Locked(Entry& entry) {
  const MutexLock first(commit_mutex);
  const MutexLock second(registry_mutex);
  return entry.state().env_read && GetRegistry().entries.empty();
}

#ifdef UNLOCKED
void Unlocked(Entry& entry, State& state) {
  (void)entry.state();            // REFUSED
  (void)entry.Install(state);     // REFUSED
  GetRegistry().entries.clear();  // REFUSED
  (void)RunRules({});             // REFUSED
}

void InTheWrongOrder() {
  const MutexLock first(registry_mutex);
  const MutexLock second(commit_mutex);  // REFUSED
}

void Twice() {
  const MutexLock lock(registry_mutex);
  (void)Proposal().Commit();  // REFUSED
}
#endif

KNOBS_INTERNAL_END
