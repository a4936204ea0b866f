#include "core/observers.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/locks.h"
#include "base/warnings.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN

namespace {

// Serializes the calls of one function without holding a lock while it runs.
//
//   * If the function is idle, the writing thread calls it.
//   * If it is running, the writer sets `call_due` and returns. The running
//     thread calls it once more, with the latest value.
//   * If the running thread has made such an extra call already, the writer
//     waits to take over, so that no thread serves others for ever.
//
// A listener's calls cannot be merged. So every writer waits for its caller,
// which keeps the backlog as short as the list of writers.
struct Observer {
  // This is null once the subscription has ended.
  std::shared_ptr<const ObserverFunction> function
      ABSL_GUARDED_BY(registry_mutex);
  bool call_due ABSL_GUARDED_BY(registry_mutex) = false;

  // The commits that a listener is yet to be given.
  bool is_listener = false;
  std::list<std::shared_ptr<const Committed>> backlog
      ABSL_GUARDED_BY(registry_mutex);

  bool is_of_adopted_flag = false;

  WorkLock caller;
  WorkLock next_caller;

  // These describe the current caller.
  int calls ABSL_GUARDED_BY(registry_mutex) = 0;
  Clock::duration wait_limit ABSL_GUARDED_BY(registry_mutex) = {};

  // When the caller began, or when a writer gave up waiting for the running
  // call. What that call takes from then on is not spent waiting for that
  // writer.
  std::optional<Clock::time_point> timed_from ABSL_GUARDED_BY(registry_mutex);
};

// Callbacks are under their option, and rules and listeners under null, oldest
// first.
using ObserverTable = std::multimap<const Entry*, std::shared_ptr<Observer>>;
struct ObserverTables {
  ObserverTable observers;
  ObserverTable listeners;
};
ObserverTables& Tables() ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  static auto* const tables = new ObserverTables;
  return *tables;
}

// The size of both tables, so that a commit with no observer takes no lock.
std::atomic<size_t> observer_count{0};

// A copy of the list lets an observer end subscriptions while it is called.
using Observers = std::vector<std::shared_ptr<Observer>>;

void Append(const ObserverTable& table, const Entry* entry, Observers& out) {
  const auto [first, last] = table.equal_range(entry);
  for (auto it = first; it != last; ++it) out.push_back(it->second);
}

// The callbacks that write adopted flags come first, so that the others see
// every new value.
Observers CallbacksAndListeners(const Transitions& changes) {
  Observers observers;
  const MutexLock lock(registry_mutex);
  for (const bool adopted : {true, false}) {
    for (const Transition& change : changes) {
      if (adopted == (change.entry->adoption != nullptr))
        Append(Tables().observers, change.entry, observers);
    }
  }
  Append(Tables().listeners, nullptr, observers);
  return observers;
}

// Waits for the running call to end. The callback may be waiting for this very
// thread in a way that knobs cannot see, so the wait has a deadline.
bool WaitToTakeOver(Observer& observer)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  observer.next_caller.Take();
  const bool is_free =
      observer.caller.WaitUntilFree(Clock::now() + observer.wait_limit);
  observer.next_caller.Release();
  if (!is_free && !observer.timed_from) observer.timed_from = Clock::now();
  return is_free;
}

// Waits for as long as the listener's caller goes on making calls. Returns true
// if there is no caller, and a commit is still queued.
bool WaitForListener(Observer& listener)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  for (int seen = listener.calls;
       !listener.caller.WaitUntilFree(Clock::now() + listener.wait_limit);) {
    if (std::exchange(seen, listener.calls) != listener.calls) continue;
    if (!listener.timed_from) listener.timed_from = Clock::now();
    return false;
  }
  return !listener.backlog.empty();
}

// Asks for a call. Returns true if this thread is to make it, and false if
// another thread will.
bool BecomeCaller(Observer& observer) {
  const MutexLock lock(registry_mutex);
  if (observer.is_listener && observer.backlog.empty()) return false;
  observer.call_due = true;
  if (observer.is_listener && !WaitForListener(observer)) return false;
  if (observer.next_caller.taken()) return false;
  if (observer.caller.taken() &&
      (observer.calls < 2 || !WaitToTakeOver(observer))) {
    return false;
  }
  observer.caller.Take();
  observer.calls = 0;
  observer.wait_limit = std::chrono::milliseconds(100);
  observer.timed_from = Clock::now();
  return true;
}

struct Call {
  std::shared_ptr<const ObserverFunction> function;
  std::shared_ptr<const Committed> queued;  // For a listener.
};

// Returns a call if this thread is to make one. If not, or if `give_up` is
// true, this thread stops being the caller.
std::optional<Call> NextCall(Observer& observer, bool give_up = false) {
  const MutexLock lock(registry_mutex);
  if (give_up || !observer.call_due || observer.function == nullptr ||
      observer.next_caller.taken()) {
    observer.caller.Release();
    return std::nullopt;
  }
  Call call = {observer.function, nullptr};
  if (observer.is_listener) {
    call.queued = std::move(observer.backlog.front());
    observer.backlog.pop_front();
  }
  observer.call_due = !observer.backlog.empty();
  if (++observer.calls > 1 && observer.timed_from.has_value()) {
    observer.wait_limit += 2 * (Clock::now() - *observer.timed_from);
    observer.timed_from.reset();
  }
  return call;
}

using ObserverSpan = absl::Span<const std::shared_ptr<Observer>>;

// Returns the first exception that a function threw, or null.
std::exception_ptr CallEach(ObserverSpan observers, const Committed& commit,
                            Errors& errors,
                            std::optional<DelayFork>* delay = nullptr) {
  std::exception_ptr thrown;
  for (; !observers.empty(); observers.remove_prefix(1)) {
    Observer& observer = *observers.front();
    if (delay != nullptr && !observer.is_of_adopted_flag) delay->reset();
    if (!BecomeCaller(observer)) continue;
    while (const std::optional<Call> call = NextCall(observer)) {
      const Committed& given = call->queued ? *call->queued : commit;
#ifdef __cpp_exceptions
      try {
        errors.Add((*call->function)(given));
      } catch (...) {
        // A thread's cancellation has no exception_ptr, and must be thrown
        // again. The change stands, so the calls that are due are made first.
        if (std::current_exception() == nullptr) {
          NextCall(observer, /*give_up=*/true);
          if (!CommitLock::HeldByThisThread())
            CallEach(observers, commit, errors);
          throw;
        }
        if (thrown == nullptr) thrown = std::current_exception();
      }
#else
      errors.Add((*call->function)(given));
#endif
    }
  }
  return thrown;
}

absl::Status CallAll(ObserverSpan observers, const Committed& commit,
                     std::optional<DelayFork>* delay = nullptr) {
  if (observers.empty()) return absl::OkStatus();
  Errors errors;
  const std::exception_ptr thrown = CallEach(observers, commit, errors, delay);
  if (thrown != nullptr) std::rethrow_exception(thrown);
  return errors.ToStatus();
}

Subscription Enter(const std::shared_ptr<Observer>& observer,
                   const Entry* entry, ObserverFunction function) {
  auto shared = std::make_shared<const ObserverFunction>(std::move(function));
  const MutexLock lock(registry_mutex);
  observer->function = std::move(shared);
  ++observer_count;
  ObserverTable& table =
      observer->is_listener ? Tables().listeners : Tables().observers;
  const auto end = [observer, &table,
                    place = table.emplace(entry, observer)](void* /*unused*/) {
    std::shared_ptr<const ObserverFunction> dropped_after_unlocking;
    const MutexLock end_lock(registry_mutex);
    table.erase(place);
    --observer_count;
    if (observer->is_listener)
      observer->caller.WaitUntilFree();  // For its backlog.
    dropped_after_unlocking.swap(observer->function);
    observer->caller.WaitUntilFree();
  };
  return Access::Make<Subscription>(std::shared_ptr<void>(nullptr, end));
}

}  // namespace

Subscription AddObserver(const Entry* entry, ObserverFunction function) {
  const auto observer = std::make_shared<Observer>();
  observer->is_of_adopted_flag = entry != nullptr && entry->adoption != nullptr;
  Subscription subscription = Enter(observer, entry, std::move(function));
  if (entry != nullptr) CallAll({observer}, {}).IgnoreError();
  return subscription;
}

Subscription AddListener(ObserverFunction function) {
  const auto listener = std::make_shared<Observer>();
  listener->is_listener = true;
  return Enter(listener, nullptr, std::move(function));
}

bool HasObservers() { return observer_count.load() != 0; }

absl::Status RunRules(const Committed& commit) {
  if (!HasObservers()) return absl::OkStatus();
  Observers rules;
  {
    const MutexLock lock(registry_mutex);
    Append(Tables().observers, nullptr, rules);
  }
  return CallAll(rules, commit);
}

void QueueForListenersLocked(const Committed& commit) {
  if (Tables().listeners.empty()) return;
  const auto shared = std::make_shared<const Committed>(commit);
  for (const auto& [none, listener] : Tables().listeners)
    listener->backlog.push_back(shared);
}

void RunCallbacks(const Committed& commit, std::optional<DelayFork>& delay) {
  if (!HasObservers()) return;
  WarnUnlessOk(CatchInBackground([&] {
    CallAll(CallbacksAndListeners(commit.transitions), commit, &delay)
        .IgnoreError();
  }));
}

KNOBS_INTERNAL_END
