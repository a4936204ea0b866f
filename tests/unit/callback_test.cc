#include <atomic>
#include <future>
#include <optional>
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

}  // namespace
}  // namespace test
