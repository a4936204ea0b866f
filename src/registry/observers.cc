#include "registry/observers.h"

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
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
  Clock::duration patience ABSL_GUARDED_BY(registry_mutex) = {};

  // When the turn began, or when a writer gave up waiting for the running call.
  // What that call takes from then on is not spent waiting for that writer.
  std::optional<Clock::time_point> timed_from ABSL_GUARDED_BY(registry_mutex);
};

namespace {

// A copy of the list lets an observer end subscriptions while it is called.
using Observers = std::vector<std::shared_ptr<Observer>>;

// The callbacks that write adopted flags come first, so that the others see
// every new value.
Observers CopyObservers(absl::Span<const Transition> changes) {
  Observers observers;
  const MutexLock lock(registry_mutex);
  for (const bool adopted : {true, false}) {
    for (const auto& [entry, before, after] : changes) {
      if (adopted != (entry != nullptr && entry->adoption != nullptr)) continue;
      const auto [first, last] = GetRegistry().observers.equal_range(entry);
      for (auto it = first; it != last; ++it) observers.push_back(it->second);
    }
  }
  return observers;
}

// Waits for the running call to end. The callback may be waiting for this very
// thread in a way that knobs cannot see, so the wait has a deadline.
bool WaitToTakeOver(Observer& observer)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  observer.next_caller.Take();
  const bool is_free =
      observer.caller.WaitUntilFree(Clock::now() + observer.patience);
  observer.next_caller.Release();
  if (!is_free && !observer.timed_from) observer.timed_from = Clock::now();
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
  observer.patience = std::chrono::milliseconds(100);
  observer.timed_from = Clock::now();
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
  if (++observer.calls > 1 && observer.timed_from.has_value()) {
    observer.patience += 2 * (Clock::now() - *observer.timed_from);
    observer.timed_from.reset();
  }
  return observer.function;
}

using ObserverSpan = absl::Span<const std::shared_ptr<Observer>>;

// Returns the first exception that a function threw, or null.
std::exception_ptr CallEach(ObserverSpan observers, const Transitions& changes,
                            Errors& errors) {
  std::exception_ptr thrown;
  for (; !observers.empty(); observers.remove_prefix(1)) {
    Observer& observer = *observers.front();
    if (!BecomeCaller(observer)) continue;
    while (const auto function = NextCall(observer)) {
#ifdef __cpp_exceptions
      try {
        errors.Add((*function)(changes));
      } catch (...) {
        // A thread's cancellation has no exception_ptr, and must be thrown
        // again. The change stands, so the calls that are due are made first.
        if (std::current_exception() == nullptr) {
          NextCall(observer, /*give_up=*/true);
          if (!CommitLock::HeldByThisThread())
            CallEach(observers, changes, errors);
          throw;
        }
        if (thrown == nullptr) thrown = std::current_exception();
      }
#else
      errors.Add((*function)(changes));
#endif
    }
  }
  return thrown;
}

absl::Status CallAll(ObserverSpan observers, const Transitions& changes) {
  if (observers.empty()) return absl::OkStatus();
  Errors errors;
  const std::exception_ptr thrown = CallEach(observers, changes, errors);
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

absl::Status RunRules(const Transitions& changes) {
  return CallAll(CopyObservers({Transition{}}),
                 changes);  // Rules have no entry.
}

void RunCallbacks(const Transitions& changes) {
  CallAll(CopyObservers(changes), changes).IgnoreError();
}

KNOBS_INTERNAL_END
