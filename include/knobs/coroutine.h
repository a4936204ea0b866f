// Gives each C++20 coroutine of your own task type its own overrides, as
// TaskOverrides does.
//
//   struct promise_type : knobs::CarryOverrides {
//     auto initial_suspend() { return Carry(std::suspend_always()); }
//     auto final_suspend() noexcept { return CarryFinal(ResumeParent()); }
//     ...
//   };
//
//   Task Handle(Request request) {
//     knobs::Override fast(app_mode, "fast");
//     co_await socket.Read();  // Other work on this thread sees no override.
//     app_mode.Get();          // "fast", on whichever thread this runs.
//   }

#pragma once

#ifndef __cpp_impl_coroutine
#error "knobs/coroutine.h needs C++20. TaskOverrides works in C++17."
#endif

#include <type_traits>
#include <utility>

#include "knobs/context.h"  // IWYU pragma: export
#include "knobs/internal/awaiter.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// A base for a promise type. The coroutine starts from the overrides that its
// caller had at the call. Every suspension must pass through Carry or
// CarryFinal, and `co_await` does so by itself. A suspended coroutine may be
// destroyed on any thread, with its guards alive.
class CarryOverrides {
 public:
  // Wraps what `initial_suspend`, `yield_value` or an `await_transform` of your
  // own would return. A temporary is moved into the result. The result refers
  // to anything else, and to a temporary that cannot be moved.
  template <typename Awaitable>
  [[nodiscard]] auto Carry(Awaitable&& awaitable) {
    using Held = std::conditional_t<std::is_move_constructible_v<Awaitable>,
                                    Awaitable, Awaitable&&>;
    return internal::CarriedAwaiter<Held>(task_,
                                          std::forward<Awaitable>(awaitable));
  }

  // Gives the thread its overrides back for good, and returns `awaiter`. If
  // your `unhandled_exception` throws, call this there too.
  template <typename Awaiter>
  Awaiter CarryFinal(Awaiter&& awaiter) noexcept {
    task_.Leave();
    return std::forward<Awaiter>(awaiter);
  }

  // The operand of `co_await` lives until the coroutine has resumed.
  template <typename Awaitable>
  [[nodiscard]] auto await_transform(Awaitable&& awaitable) {
    return internal::CarriedAwaiter<Awaitable&&>(
        task_, std::forward<Awaitable>(awaitable));
  }

 private:
  internal::CoroutineTask task_;
};

KNOBS_INTERNAL_END_PUBLIC
