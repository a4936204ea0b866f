#include "registry/observers.h"

#include <exception>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "registry/registry.h"

namespace knobs::internal {

struct Observer {
  // This is null once the subscription has ended.
  std::shared_ptr<const ObserverFunction> function
      ABSL_GUARDED_BY(registry_mutex);
  std::thread::id caller ABSL_GUARDED_BY(registry_mutex);
  bool call_due ABSL_GUARDED_BY(registry_mutex) = false;
};

namespace {

// Puts off an exception until the work that must follow it is done.
class DeferredThrow {
 public:
  template <typename Fn>
  void Run(Fn fn) {
#ifdef __cpp_exceptions
    try {
      fn();
    } catch (...) {
      // A thread's cancellation has no exception_ptr, and cannot be put off.
      if (std::current_exception() == nullptr) throw;
      if (first_ == nullptr) first_ = std::current_exception();
    }
#else
    fn();
#endif
  }

  void Finish() const {
    if (first_ != nullptr) std::rethrow_exception(first_);
  }

 private:
  std::exception_ptr first_;
};

// A copy of the list lets an observer end subscriptions while it is called.
using Observers = std::vector<std::shared_ptr<Observer>>;

void CopyObserversLocked(const Entry* entry, Observers& out)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  const auto [first, last] = GetRegistry().observers.equal_range(entry);
  for (auto it = first; it != last; ++it) out.push_back(it->second);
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

// Returns the function if a call is due. If none is, this thread stops being
// the caller.
std::shared_ptr<const ObserverFunction> NextCall(Observer& observer) {
  const MutexLock lock(registry_mutex);
  if (std::exchange(observer.call_due, false) && observer.function)
    return observer.function;
  observer.caller = std::thread::id();
  registry_mutex.WakeAll();
  return nullptr;
}

absl::Status CallAll(const Observers& observers, const Changes& changes) {
  Errors errors;
  DeferredThrow thrown;
  for (const auto& observer : observers) {
    if (!BecomeCaller(*observer)) continue;
    while (const auto function = NextCall(*observer)) {
      thrown.Run([&] { errors.Add((*function)(changes)); });
    }
  }
  thrown.Finish();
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
  Observers rules;
  {
    const MutexLock lock(registry_mutex);
    CopyObserversLocked(nullptr, rules);
  }
  return rules.empty() ? absl::OkStatus() : CallAll(rules, changes);
}

void RunCallbacks(const Changes& changes) {
  Observers callbacks;
  {
    const MutexLock lock(registry_mutex);
    for (const Change& change : changes)
      CopyObserversLocked(change.entry, callbacks);
  }
  if (!callbacks.empty()) CallAll(callbacks, changes).IgnoreError();
}

}  // namespace knobs::internal
