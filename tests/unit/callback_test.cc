#include <pthread.h>

#include <array>
#include <atomic>
#include <future>
#include <optional>
#include <stdexcept>
#include <thread>

#include "support.h"

namespace test {
namespace {

using CallbackTest = KnobsTest;

TEST_F(CallbackTest, HearsTheStartAndEachChangeOfTheProcessWideValue) {
  auto& n = Define("t_n", 1);
  std::vector<int> heard;
  {
    const Override guard(n, 9);
    const auto subscription = n.OnChange([&](int v) {
      EXPECT_EQ(n.Get(), v);
      heard.push_back(v);
    });
    ASSERT_OK(n.Set(2));
    ASSERT_OK(n.Set(2));
    ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_n": 3})")));
    ASSERT_OK(n.Reset());
  }
  ASSERT_OK(n.Set(4));
  EXPECT_THAT(heard, ElementsAre(1, 2, 3));
}

TEST_F(CallbackTest, MaySetOptionsItsOwnToo) {
  auto& n = Define("t_n", 0);
  auto& twice = Define("t_twice", 0);
  const auto subscription =
      n.OnChange([&, move_only = std::make_unique<int>(2)](int v) {
        EXPECT_OK(v > 10 ? n.Set(10) : twice.Set(*move_only * n.Get()));
      });
  ASSERT_OK(n.Set(99));
  EXPECT_EQ(n.Get(), 10);
  EXPECT_EQ(twice.Get(), 20);
}

TEST_F(CallbackTest, IsGivenTheStoredObjectAndNoCopy) {
  auto& text = Define<std::string>("t_text", "a");
  const std::string* given = nullptr;
  const auto subscription =
      text.OnChange([&](const std::string& v) { given = &v; });
  const auto view = text.View();
  EXPECT_EQ(given, &*view);
}

TEST_F(CallbackTest, MayEndItsOwnSubscription) {
  auto& n = Define("t_n", 0);
  int calls = 0;
  knobs::Subscription subscription;
  subscription = n.OnChange([&](int v) {
    if (v == 1) subscription = {};
    ++calls;
  });
  ASSERT_OK(n.Set(1));
  ASSERT_OK(n.Set(2));
  EXPECT_EQ(calls, 2);
}

TEST_F(CallbackTest, EndingASubscriptionWaitsForARunningCall) {
  auto& n = Define("t_n", 0);
  std::promise<void> entered;
  std::atomic<bool> finished = false;
  auto subscription = n.OnChange([&](int v) {
    if (v == 0) return;
    entered.set_value();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    finished = true;
  });
  std::thread writer([&] { EXPECT_OK(n.Set(1)); });
  entered.get_future().wait();
  subscription = {};
  EXPECT_TRUE(finished);
  writer.join();
}

TEST_F(CallbackTest, CallsNeverOverlapAndEndOnTheFinalValue) {
  auto& n = Define("t_n", 0);
  std::atomic<int> inside = 0;
  int last = -1;
  const auto subscription = n.OnChange([&](int v) {
    EXPECT_EQ(++inside, 1);
    last = v;
    std::this_thread::yield();
    --inside;
  });
  OnThreads(4, [&](size_t me) {
    for (size_t i = 0; i < 200; ++i) EXPECT_OK(n.Set(1000 * me + i));
  });
  EXPECT_EQ(last, n.Get());
}

TEST_F(CallbackTest, OneSetDoesNotRunOtherWritersCallsForEver) {
  auto& n = Define("t_n", 0);
  static thread_local int calls_here = 0;
  std::atomic<int> calls = 0;
  int last = 0;
  const auto subscription = n.OnChange([&](int v) {
    ++calls_here;
    ++calls;
    last = v;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  std::atomic<int> next = 0;
  OnThreads(3, [&](size_t /*me*/) {
    while (calls < 100) {
      calls_here = 0;
      EXPECT_OK(n.Set(++next));
      // The bound is two, unless a writer tires of waiting on a slow machine.
      EXPECT_LE(calls_here, 10);
    }
  });
  EXPECT_EQ(last, n.Get());
}

TEST_F(CallbackTest, WriterLearnsToWaitForCallsThatHaveBecomeSlow) {
  auto& n = Define("t_n", 0);
  std::atomic<int> running = 0;
  std::atomic<bool> relieved = false;
  const auto first_writer = std::this_thread::get_id();
  const auto subscription = n.OnChange([&](int v) {
    if (v == 0) return;
    running = v;
    relieved = std::this_thread::get_id() != first_writer;
    if (!relieved)
      std::this_thread::sleep_for(std::chrono::milliseconds(v == 1 ? 20 : 200));
  });
  std::thread other([&] {
    for (int v = 1; v < 10 && !relieved; ++v) {
      while (running < v) std::this_thread::yield();
      EXPECT_OK(n.Set(v + 1));
    }
  });
  EXPECT_OK(n.Set(1));
  other.join();
  EXPECT_TRUE(relieved);
}

TEST_F(CallbackTest, MayWaitForAThreadThatSetsItsOption) {
  auto& n = Define("t_n", 0);
  std::vector<int> heard;
  const auto subscription = n.OnChange([&](int v) {
    heard.push_back(v);
    if (v == 1 || v == 2) std::thread([&] { EXPECT_OK(n.Set(v + 1)); }).join();
  });
  ASSERT_OK(n.Set(1));
  EXPECT_THAT(heard, ElementsAre(0, 1, 2, 3));
}

TEST_F(CallbackTest, TwoMayEndEachOthersSubscriptions) {
  const std::array options = {&Define("t_a", 0), &Define("t_b", 0)};
  std::array<knobs::Subscription, 2> subscriptions;
  std::array<Event, 2> entered;
  std::atomic<int> calls = 0;
  for (size_t i = 0; i < 2; ++i) {
    subscriptions[i] = options[i]->OnChange([&, i](int v) {
      if (v == 0) return;
      ++calls;
      entered[i].Raise();
      entered[1 - i].Await();
      subscriptions[1 - i] = {};
    });
  }
  OnThreads(2, [&](size_t me) { EXPECT_OK(options[me]->Set(1)); });
  for (Option<int>* option : options) EXPECT_OK(option->Set(2));
  EXPECT_EQ(calls, 2);
}

TEST_F(CallbackTest, IsCalledAgainAfterItsThreadWasCancelled) {
  NEEDS_POSIX("pthread_cancel");
  auto& n = Define("t_n", 0);
  std::array<int, 2> heard = {};
  const auto first = n.OnChange([&](int v) {
    heard[0] = v;
    if (v != 13) return;
    pthread_cancel(pthread_self());
    pthread_testcancel();
  });
  const auto second = n.OnChange([&](int v) { heard[1] = v; });
  std::thread([&] { n.Set(13).IgnoreError(); }).join();
#ifdef __cpp_exceptions
  EXPECT_THAT(heard, ElementsAre(13, 13));
#endif
  ASSERT_OK(n.Set(14));
  EXPECT_THAT(heard, ElementsAre(14, 14));
}

#ifdef __cpp_exceptions
TEST_F(CallbackTest, CancelledThreadMakesTheCallsThatWereLeftToIt) {
  NEEDS_POSIX("pthread_cancel");
  auto& n = Define("t_n", 0);
  int heard = 0;
  const auto first = n.OnChange([&](int v) {
    heard = v;
    if (v != 13) return;
    std::thread([&] { EXPECT_OK(n.Set(14)); }).join();
    pthread_exit(nullptr);
  });
  int throws = 0;
  const auto second = Define("t_m", 0).OnChange([&](int v) {
    if (v != 0) throw std::runtime_error(std::to_string(++throws));
  });
  std::thread([&] {
    Registry()
        .Commit(knobs::Transaction().Set(n, 13).SetText("t_m", "1"))
        .IgnoreError();
  }).join();
  EXPECT_EQ(heard, 14);
  EXPECT_EQ(throws, 1);
}
#endif

}  // namespace
}  // namespace test
