#include "knobs/coroutine.h"

#include <atomic>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

#include "gtest/gtest.h"
#include "job.h"

KNOBS_OPTION(int, co_n, 0, "");
KNOBS_OPTION(std::string, co_text, "none", "");

namespace {

Job YieldThenOverride(int value) {
  co_yield co_n.Get();
  const knobs::Override n(co_n, value);
  const knobs::Override text(co_text, "mine");
  const knobs::ScopedContext scope(knobs::Context::Current());
  while (true) co_yield co_n.Get();
}

TEST(CoroutineTest, StartsFromItsCallersOverridesAndKeepsItsOwn) {
  std::optional<knobs::Override<int>> guard(std::in_place, co_n, 1);
  Job first = YieldThenOverride(10);
  guard.emplace(co_n, 2);
  Job second = YieldThenOverride(20);
  guard.emplace(co_n, 3);
  EXPECT_EQ(first.Resume(), 1);
  EXPECT_EQ(second.Resume(), 2);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(first.Resume(), 10);
    EXPECT_EQ(second.Resume(), 20);
    EXPECT_EQ(knobs::Context::Current().ToString(), "co_n=3");
  }
}

Job Child(int& seen) {
  seen = co_n.Get();
  const knobs::Override n(co_n, seen + 1);
  co_return;
}

Job Parent(int& seen) {
  const knobs::Override n(co_n, 5);
  co_await Child(seen);
  co_yield co_n.Get();
}

TEST(CoroutineTest, AChildInheritsAndGivesNothingBack) {
  int seen = 0;
  EXPECT_EQ(Parent(seen).Resume(), 5);
  EXPECT_EQ(seen, 5);
  EXPECT_EQ(co_n.Get(), 0);
}

TEST(CoroutineTest, MayBeDestroyedWhileSuspendedOnAnyThread) {
  for (int resumes = 0; resumes < 3; ++resumes) {
    std::optional<Job> job(YieldThenOverride(10));
    for (int i = 0; i < resumes; ++i) job->Resume();
    std::thread([&] {
      const knobs::Override n(co_n, 7);
      job.reset();
      EXPECT_EQ(knobs::Context::Current().ToString(), "co_n=7");
    }).join();
    EXPECT_EQ(co_text.Get(), "none");
  }
}

// It cannot be moved, and it does not suspend after all.
struct Pinned {
  bool await_ready() const { return false; }
  bool await_suspend(Job::Handle /*handle*/) {
    seen = co_n.Get();
    return false;
  }
  int await_resume() const { return seen + co_n.Get(); }
  std::atomic<int> seen;
};

struct Ready {
  std::unique_ptr<int> value;
};
auto operator co_await(Ready&& ready) {
  struct Awaiter : std::suspend_never {
    std::unique_ptr<int> await_resume() { return std::move(from.value); }
    Ready& from;
  };
  return Awaiter{{}, ready};
}

Job AwaitEveryKind() {
  const knobs::Override n(co_n, 4);
  const int from_temporary = co_await Pinned();
  co_yield from_temporary;
  Pinned named;
  co_await named;
  co_yield named.seen;
  Ready ready = {std::make_unique<int>(9)};
  const std::unique_ptr<int> result = co_await std::move(ready);
  co_yield* result + co_n.Get();
}

TEST(CoroutineTest, AwaitersOfEveryKindSeeItsOverrides) {
  Job job = AwaitEveryKind();
  EXPECT_EQ(job.Resume(), 8);
  EXPECT_EQ(job.Resume(), 4);
  EXPECT_EQ(job.Resume(), 13);
  EXPECT_EQ(co_n.Get(), 0);
}

// It starts at once, frees itself, and lets a number be awaited.
struct Eager {
  struct promise_type : knobs::CarryOverrides {
    Eager get_return_object() { return {}; }
    auto initial_suspend() { return Carry(std::suspend_never()); }
    auto final_suspend() noexcept { return CarryFinal(std::suspend_never()); }
    auto await_transform(std::coroutine_handle<>* out) {
      struct Save : std::suspend_always {
        void await_suspend(std::coroutine_handle<> handle) const {
          *to = handle;
        }
        std::coroutine_handle<>* to;
      };
      return Carry(Save{{}, out});
    }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

Eager RunEagerly(std::coroutine_handle<>& handle, int& seen) {
  const knobs::Override n(co_n, 6);
  co_await & handle;
  seen = co_n.Get();
}

TEST(CoroutineTest, WorksWithAnEagerStartAndAnAwaitTransform) {
  std::coroutine_handle<> handle;
  int seen = 0;
  RunEagerly(handle, seen);
  EXPECT_EQ(co_n.Get(), 0);
  handle.resume();
  EXPECT_EQ(seen, 6);
  EXPECT_EQ(co_n.Get(), 0);
}

#ifdef __cpp_exceptions
struct Throws : std::suspend_always {
  void await_suspend(std::coroutine_handle<> /*handle*/) const {
    throw std::runtime_error("no");
  }
};

Job CatchThenThrow() {
  const knobs::Override n(co_n, 8);
  int seen = 0;
  try {
    co_await Throws();
  } catch (const std::runtime_error&) {
    seen = co_n.Get();
  }
  co_yield seen;
  co_await Throws();
}

TEST(CoroutineTest, AnExceptionLeavesEachSideItsOwnOverrides) {
  Job job = CatchThenThrow();
  const knobs::Override n(co_n, 1);
  EXPECT_EQ(job.Resume(), 8);
  EXPECT_THROW(job.Resume(), std::runtime_error);
  EXPECT_EQ(co_n.Get(), 1);
}
#endif

}  // namespace
