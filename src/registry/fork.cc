// A fork waits only for the locks that are held briefly. It does not wait for
// the user's code on other threads: the child drops whatever those were doing,
// and none of that has changed the registry yet.

#include "registry/fork.h"

#include <pthread.h>

#include "base/locks.h"
#include "base/turn.h"
#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN
namespace {

void BeforeFork() ABSL_EXCLUSIVE_LOCK_FUNCTION(mirror_mutex, registry_mutex) {
  mirror_mutex.Lock();
  registry_mutex.Lock();
}

void AfterFork() ABSL_UNLOCK_FUNCTION(mirror_mutex, registry_mutex) {
  registry_mutex.Unlock();
  mirror_mutex.Unlock();
}

void InChild() ABSL_UNLOCK_FUNCTION(mirror_mutex, registry_mutex) {
  if (!CommitLock::HeldByThisThread()) commit_mutex.ForgetHolder();
  registry_mutex.ForgetWaiters();
  Turn::ReleaseOtherThreads();
  Published::EndOtherThreadsPauses();
  for (Entry* entry : GetRegistry().entries) entry->published.ForgetCopiers();
  AfterFork();
}

}  // namespace

// A program and its libraries may each have a static copy of knobs, of which
// the loader picks one. Every copy's call of a weak function goes to that one.
[[gnu::weak]] void InstallForkHandlers() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    // A child must not find either of these half made.
    GetRegistry();
    Definition::NoTexts();
    pthread_atfork(&BeforeFork, &AfterFork, &InChild);
  });
}

KNOBS_INTERNAL_END
