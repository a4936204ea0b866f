// Ends a coroutine's slice when it suspends, and starts one when it resumes.

#pragma once

#ifdef __cpp_impl_coroutine

#include <coroutine>
#include <optional>
#include <utility>

#include "absl/base/attributes.h"
#include "knobs/internal/frames.h"
#include "knobs/internal/task.h"

KNOBS_INTERNAL_BEGIN

class CoroutineTask {
 public:
  void Enter() {
    if (!slice_.has_value()) slice_.emplace(&task_);
  }
  void Leave() { slice_.reset(); }

  // Like Leave, and returns the overrides that the coroutine has.
  LayerSetPtr Suspend() {
    LayerSetPtr overrides =
        slice_.has_value() ? CaptureOverrides() : task_.start;
    Leave();
    return overrides;
  }

 private:
  Task task_{CaptureOverrides()};
  std::optional<Slice> slice_;
};

// Finds the awaiter as `co_await` does, but only in its operand's namespaces.
template <typename Awaitable>
decltype(auto) AwaiterOf(Awaitable&& awaitable) {
  if constexpr (requires { std::declval<Awaitable>().operator co_await(); }) {
    return std::forward<Awaitable>(awaitable).operator co_await();
  } else if constexpr (requires {
                         operator co_await(std::declval<Awaitable>());
                       }) {
    return operator co_await(std::forward<Awaitable>(awaitable));
  } else {
    static_assert(
        requires { awaitable.await_ready(); },
        "knobs: CarryOverrides finds an operator co_await only in its "
        "operand's class or namespace; write "
        "`co_await operator co_await(operand)`");
    // NOLINTNEXTLINE(readability-redundant-parentheses): they make an lvalue.
    return (awaitable);
  }
}

// `Held` is the awaitable or a reference to it.
template <typename Held>
class CarriedAwaiter {
 public:
  CarriedAwaiter(CoroutineTask& task, Held&& awaitable)
      : task_(task),
        awaitable_(std::forward<Held>(awaitable)),
        awaiter_(internal::AwaiterOf(std::forward<Held>(awaitable_))) {}
  CarriedAwaiter(const CarriedAwaiter&) = delete;
  CarriedAwaiter& operator=(const CarriedAwaiter&) = delete;

  bool await_ready() { return static_cast<bool>(awaiter_.await_ready()); }

  // Another thread may resume or destroy the coroutine during the awaiter's
  // call. So the slice ends first, and the awaiter runs under a copy of the
  // overrides. That copy must be on this thread's stack: if the function were
  // inlined, it could be in the coroutine's frame.
  template <typename Promise>
  ABSL_ATTRIBUTE_NOINLINE auto await_suspend(
      std::coroutine_handle<Promise> handle) {
    const LayerSetPtr overrides = task_.Suspend();
#ifdef __cpp_exceptions
    try {
#endif
      const Scope scope(overrides.get());
      return awaiter_.await_suspend(handle);
#ifdef __cpp_exceptions
    } catch (...) {
      task_.Enter();  // The coroutine goes on, without await_resume.
      throw;
    }
#endif
  }

  decltype(auto) await_resume() {
    task_.Enter();
    return awaiter_.await_resume();
  }

 private:
  CoroutineTask& task_;
  Held awaitable_;
  decltype(internal::AwaiterOf(std::declval<Held>())) awaiter_;
};

KNOBS_INTERNAL_END

#endif
