#include "registry/observers.h"

#include <exception>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

struct Observer {
  // This is null once the subscription has ended.
  std::shared_ptr<const ObserverFunction> function
      ABSL_GUARDED_BY(registry_mutex);
  std::thread::id caller ABSL_GUARDED_BY(registry_mutex);
  bool call_due ABSL_GUARDED_BY(registry_mutex) = false;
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

// Asks for a call. Returns true if this thread is to make it, and false if the
// thread that is calling the observer now will.
bool BecomeCaller(Observer& observer) {
  const MutexLock lock(registry_mutex);
  observer.call_due = true;
  if (observer.caller != std::thread::id()) return false;
  observer.caller = std::this_thread::get_id();
  return true;
}

// Returns the function if a call is due. If none is, or if `give_up` is true,
// this thread stops being the caller.
std::shared_ptr<const ObserverFunction> NextCall(Observer& observer,
                                                 bool give_up = false) {
  const MutexLock lock(registry_mutex);
  if (std::exchange(observer.call_due, false) && observer.function && !give_up)
    return observer.function;
  observer.caller = std::thread::id();
  registry_mutex.WakeAll();
  return nullptr;
}

absl::Status CallAll(const Observers& observers, const Changes& changes) {
  if (observers.empty()) return absl::OkStatus();
  Errors errors;
  std::exception_ptr thrown;
  for (const auto& observer : observers) {
    if (!BecomeCaller(*observer)) continue;
    while (const auto function = NextCall(*observer)) {
#ifdef __cpp_exceptions
      try {
        errors.Add((*function)(changes));
      } catch (...) {
        // A thread's cancellation has no exception_ptr, and cannot be put off.
        if (std::current_exception() == nullptr) {
          NextCall(*observer, /*give_up=*/true);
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
    while (observer->caller != std::thread::id() &&
           observer->caller != std::this_thread::get_id()) {
      registry_mutex.Wait();
    }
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
