#include "registry/observers.h"

#include <exception>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "registry/registry.h"

namespace knobs::internal {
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

}  // namespace

class Observer {
 public:
  using FunctionPtr = std::shared_ptr<const ObserverFunction>;

  explicit Observer(FunctionPtr function) : function_(std::move(function)) {}

  absl::Status Call(const Changes& changes, DeferredThrow& thrown) {
    absl::Status status;
    bool calling = false;
    const absl::Cleanup if_cancelled = [&] {
      if (calling) NextCall(calling, /*stop=*/true);
    };
    while (const FunctionPtr function = NextCall(calling, /*stop=*/false)) {
      thrown.Run([&] { status = (*function)(changes); });
    }
    return status;
  }

  // Waits for a call on another thread. Returns the function, for the caller to
  // drop after unlocking.
  FunctionPtr CancelLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    FunctionPtr function = std::move(function_);
    while (caller_ != std::thread::id() &&
           caller_ != std::this_thread::get_id()) {
      registry_mutex.Wait();
    }
    return function;
  }

 private:
  // Returns the function if this thread is to call it now, or else null.
  // `calling` says whether this thread is the caller, and is updated.
  FunctionPtr NextCall(bool& calling, bool stop) {
    const MutexLock lock(registry_mutex);
    if (!calling) {
      call_due_ = true;
      if (caller_ != std::thread::id()) return nullptr;
    }
    calling = !stop && function_ != nullptr && std::exchange(call_due_, false);
    caller_ = calling ? std::this_thread::get_id() : std::thread::id();
    if (calling) return function_;
    registry_mutex.WakeAll();
    return nullptr;
  }

  FunctionPtr function_ ABSL_GUARDED_BY(registry_mutex);  // Null if cancelled.
  std::thread::id caller_ ABSL_GUARDED_BY(registry_mutex);
  bool call_due_ ABSL_GUARDED_BY(registry_mutex) = false;
};

namespace {

// A copy of the list lets an observer end subscriptions while it is called.
using Observers = std::vector<std::shared_ptr<Observer>>;

void CopyObserversLocked(const Entry* entry, Observers& out)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  const auto [first, last] = GetRegistry().observers.equal_range(entry);
  for (auto it = first; it != last; ++it) out.push_back(it->second);
}

void CallAll(const Observers& observers, const Changes& changes,
             Errors& errors) {
  DeferredThrow thrown;
  for (const auto& observer : observers) {
    errors.Add(observer->Call(changes, thrown));
  }
  thrown.Finish();
}

}  // namespace

Subscription AddObserver(const Entry* entry, ObserverFunction function) {
  const auto observer = std::make_shared<Observer>(
      std::make_shared<const ObserverFunction>(std::move(function)));
  const auto place = [&] {
    const MutexLock lock(registry_mutex);
    return GetRegistry().observers.emplace(entry, observer);
  }();
  const auto cancel = [observer, place](void* /*unused*/) {
    Observer::FunctionPtr dropped_after_unlocking;
    const MutexLock lock(registry_mutex);
    GetRegistry().observers.erase(place);
    dropped_after_unlocking = observer->CancelLocked();
  };
  auto subscription =
      Access::Make<Subscription>(std::shared_ptr<void>(nullptr, cancel));
  Errors none;
  if (entry != nullptr) CallAll({observer}, {}, none);
  return subscription;
}

void RunRules(const Changes& changes, Errors& errors) {
  Observers rules;
  {
    const MutexLock lock(registry_mutex);
    CopyObserversLocked(nullptr, rules);
  }
  CallAll(rules, changes, errors);
}

void RunCallbacks(const Changes& changes) {
  Observers callbacks;
  {
    const MutexLock lock(registry_mutex);
    for (const Change& change : changes)
      CopyObserversLocked(change.entry, callbacks);
  }
  Errors none;
  CallAll(callbacks, changes, none);
}

}  // namespace knobs::internal
