// Reads in a signal handler. hot_path_test.cc shows that they neither lock nor
// allocate.

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <optional>
#include <thread>

#include "absl/time/clock.h"
#include "support.h"

namespace test {
namespace {

std::vector<Option<int>*>& Watched() {
  static auto* const options = new std::vector<Option<int>*>;
  return *options;
}
std::atomic<int> handled = 0;
std::atomic<int> strange_values = 0;

void ReadInHandler(int /*signal*/) {
  for (const Option<int>* option : Watched()) {
    if (option->Get() > 2 || option->GetGlobal() != 0) ++strange_values;
  }
  ++handled;
}

using SignalTest = KnobsTest;

TEST_F(SignalTest, HandlerLeavesNoFinishedOverrideInForce) {
  Watched().clear();
  Context context;
  for (int i = 0; i < 3; ++i) {
    Watched().push_back(&Define("g_" + std::to_string(i), 0));
    context = context.With(*Watched().back(), 1).value();
  }
  const auto sum = [] { return Watched()[0]->Get() + Watched()[1]->Get(); };
  const auto task = [&] {
    const knobs::ScopedContext scope(context);
    return knobs::Bind([&] {
      const Override guard(*Watched()[0], 2);
      return sum();
    });
  }();
  const auto old_handler = std::signal(SIGUSR1, &ReadInHandler);
  handled = 0;
  // Each new thread is interrupted before it has its tables, and as it makes
  // them.
  for (int round = 1; round <= 20; ++round) {
    Event started;
    Event stop;
    int wrong = 0;
    std::thread worker([&] {
      started.Raise();
      while (!stop.raised()) {
        wrong += static_cast<int>(task() != 3 || sum() != 0 ||
                                  Watched()[2]->Get() != 0);
      }
    });
    started.Await();
    while (handled < 250 * round) {
      const int before = handled;
      pthread_kill(worker.native_handle(), SIGUSR1);
      // On a busy machine, a yield would give up a whole time slice.
      while (handled == before) absl::SleepFor(absl::Microseconds(1));
    }
    stop.Raise();
    worker.join();
    EXPECT_EQ(wrong, 0);
  }
  std::signal(SIGUSR1, old_handler);
  EXPECT_EQ(strange_values, 0);
}

// Between two stages of the work below, the handler may see the value of
// either.
std::atomic<int> value_before = 0;
std::atomic<int> value_after = 0;

TEST_F(SignalTest, HandlerSeesTheThreadsValueAtEveryInstruction) {
  Watched() = {&Define("g_n", 0)};
  Option<int>& n = *Watched()[0];
  const Context context = Context().With(n, 1).value();
  const auto handler = [] {
    const int value = Watched()[0]->Get();
    if (value != value_before && value != value_after) ++strange_values;
    ++handled;
  };
  const auto stage = [&](int value, const std::function<void()>& change) {
    value_after = value;
    change();
    value_before = value;
    if (n.Get() != value) ++strange_values;
  };
  value_before = value_after = handled = 0;
  bool ran = false;
  std::thread([&] {
    ran = InterruptEveryInstruction(handler, [&] {
      std::optional<knobs::ScopedContext> scope;
      std::optional<Override<int>> guard;
      stage(1, [&] { scope.emplace(context); });
      stage(2, [&] { guard.emplace(n, 2); });
      stage(2, [&] { scope.reset(); });
      stage(0, [&] { guard.reset(); });
      stage(3, [&] { n.Set(3).IgnoreError(); });
    });
  }).join();
  if (!ran) GTEST_SKIP() << "This build cannot step through instructions.";
  EXPECT_GT(handled, 100);
  EXPECT_EQ(strange_values, 0);
}

}  // namespace
}  // namespace test
