#include "registry/observers.h"

#include <chrono>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/turn.h"
#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

// Calls of a function never overlap, and the last one comes after the last
// change. So a writer that finds a call running leaves its own call to that
// thread, the caller. A caller that has done one such favour is relieved: the
// next writer waits to take over, and later writers leave their calls to it.
struct Observer {
  // This is null once the subscription has ended.
  std::shared_ptr<const ObserverFunction> function
      ABSL_GUARDED_BY(registry_mutex);
  bool call_due ABSL_GUARDED_BY(registry_mutex) = false;

  Turn caller;
  Turn next_caller;

  // These describe the caller's turn.
  int calls ABSL_GUARDED_BY(registry_mutex) = 0;
  std::chrono::steady_clock::time_point start ABSL_GUARDED_BY(registry_mutex);
  std::chrono::microseconds first_call ABSL_GUARDED_BY(registry_mutex) = {};
};

namespace {

// A copy of the list lets an observer end subscriptions while it is called.
using Observers = std::vector<std::shared_ptr<Observer>>;

Observers CopyObservers(absl::Span<const Change> changes) {
  Observers observers;
  const MutexLock lock(registry_mutex);
  for (const Change& change : changes) {
    const auto [first, last] =
        GetRegistry().observers.equal_range(change.entry);
    for (auto it = first; it != last; ++it) observers.push_back(it->second);
  }
  return observers;
}

// Waits for the running call to end. The callback may be waiting for this very
// thread in a way that knobs cannot see, so the wait has a deadline.
bool WaitToTakeOver(Observer& observer)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  constexpr std::chrono::milliseconds kLeastPatience(100);
  observer.next_caller.Take();
  const bool is_free =
      observer.caller.WaitUntilFree(std::chrono::system_clock::now() +
                                    kLeastPatience + 2 * observer.first_call);
  observer.next_caller.Release();
  return is_free;
}

// Asks for a call. Returns true if this thread is to make it, and false if
// another thread will.
bool BecomeCaller(Observer& observer) {
  const MutexLock lock(registry_mutex);
  observer.call_due = true;
  if (observer.next_caller.taken()) return false;
  if (observer.caller.taken() &&
      (observer.calls < 2 || !WaitToTakeOver(observer))) {
    return false;
  }
  observer.caller.Take();
  observer.calls = 0;
  observer.start = std::chrono::steady_clock::now();
  return true;
}

// Returns the function if this thread is to call it. If not, or if `give_up` is
// true, this thread stops being the caller.
std::shared_ptr<const ObserverFunction> NextCall(Observer& observer,
                                                 bool give_up = false) {
  const MutexLock lock(registry_mutex);
  if (give_up || !observer.call_due || observer.function == nullptr ||
      observer.next_caller.taken()) {
    observer.caller.Release();
    return nullptr;
  }
  observer.call_due = false;
  if (++observer.calls == 2) {
    observer.first_call = std::chrono::duration_cast<std::chrono::microseconds>(
        std::chrono::steady_clock::now() - observer.start);
  }
  return observer.function;
}

absl::Status CallAll(absl::Span<const std::shared_ptr<Observer>> observers,
                     const Changes& changes) {
  if (observers.empty()) return absl::OkStatus();
  Errors errors;
  std::exception_ptr thrown;
  for (; !observers.empty(); observers.remove_prefix(1)) {
    Observer& observer = *observers.front();
    if (!BecomeCaller(observer)) continue;
    while (const auto function = NextCall(observer)) {
#ifdef __cpp_exceptions
      try {
        errors.Add((*function)(changes));
      } catch (...) {
        // A thread's cancellation has no exception_ptr, and cannot be put off.
        // The change stands, so the other callbacks must still hear of it.
        if (std::current_exception() == nullptr) {
          NextCall(observer, /*give_up=*/true);
          if (!CommitLock::HeldByThisThread()) {
            CallAll(observers.subspan(1), changes).IgnoreError();
          }
          throw;
        }
        if (thrown == nullptr) thrown = std::current_exception();
      }
#else
      errors.Add((*function)(changes));
#endif
    }
  }
  if (thrown != nullptr) std::rethrow_exception(thrown);
  return errors.ToStatus();
}

}  // namespace

Subscription AddObserver(const Entry* entry, ObserverFunction function) {
  const auto observer = std::make_shared<Observer>();
  const auto place = [&] {
    auto shared = std::make_shared<const ObserverFunction>(std::move(function));
    const MutexLock lock(registry_mutex);
    observer->function = std::move(shared);
    return GetRegistry().observers.emplace(entry, observer);
  }();
  const auto end = [observer, place](void* /*unused*/) {
    std::shared_ptr<const ObserverFunction> dropped_after_unlocking;
    const MutexLock lock(registry_mutex);
    GetRegistry().observers.erase(place);
    dropped_after_unlocking.swap(observer->function);
    observer->caller.WaitUntilFree();
  };
  auto subscription =
      Access::Make<Subscription>(std::shared_ptr<void>(nullptr, end));
  if (entry != nullptr) CallAll({observer}, {}).IgnoreError();
  return subscription;
}

absl::Status RunRules(const Changes& changes) {
  return CallAll(CopyObservers({Change{}}), changes);  // Rules have no entry.
}

void RunCallbacks(const Changes& changes) {
  CallAll(CopyObservers(changes), changes).IgnoreError();
}

KNOBS_INTERNAL_END
