// Reads in a signal handler. hot_path_test.cc shows that they neither lock nor
// allocate.

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>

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
      while (handled == before) std::this_thread::yield();
    }
    stop.Raise();
    worker.join();
    EXPECT_EQ(wrong, 0);
  }
  std::signal(SIGUSR1, old_handler);
  EXPECT_EQ(strange_values, 0);
}

}  // namespace
}  // namespace test
