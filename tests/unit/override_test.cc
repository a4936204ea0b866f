#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <memory>
#include <optional>
#include <thread>

#include "support.h"

namespace test {
namespace {

using OverrideTest = KnobsTest;

TEST_F(OverrideTest, SetShowsOnceTheGuardEndsAndAtOnceOnOtherThreads) {
  auto& n = Define("t_n", 1);
  std::promise<void> was_set;
  auto older = std::async(std::launch::async, [&] {
    was_set.get_future().wait();
    return n.Get();
  });
  {
    const Override guard(n, 9);
    EXPECT_OK(n.Set(8));
    was_set.set_value();
    EXPECT_EQ(n.Get(), 9);
    EXPECT_EQ(TextOf("t_n"), "9");
    EXPECT_EQ(n.GetGlobal(), 8);
    EXPECT_EQ(older.get(), 8);
    EXPECT_EQ(std::async(std::launch::async, [&] { return n.Get(); }).get(), 8);
  }
  EXPECT_EQ(n.Get(), 8);
}

TEST_F(OverrideTest, NewestLiveGuardWinsWhateverOrderTheyEndIn) {
  auto& n = Define("t_n", -1);
  auto& text = Define<std::string>("t_text", "-1");
  std::array<size_t, 4> order = {0, 1, 2, 3};
  do {
    std::array<std::optional<Override<int>>, 4> guards;
    std::array<std::optional<Override<std::string>>, 4> text_guards;
    for (size_t i = 0; i < 4; ++i) {
      guards[i].emplace(n, i);
      text_guards[i].emplace(text, std::to_string(i));
    }
    for (const size_t ended : order) {
      guards[ended].reset();
      text_guards[ended].reset();
      int newest = 3;
      while (newest >= 0 && !guards[static_cast<size_t>(newest)]) --newest;
      EXPECT_EQ(n.Get(), newest);
      EXPECT_EQ(text.Get(), std::to_string(newest));
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_F(OverrideTest, TakesTheSameValuesAsSet) {
  auto& x = Define("t_x", 1.0F, {.min = -1, .max = 2});
  auto& mode = Define<std::string>("t_mode", "a", {.choices = {"a", "b"}});
  auto& list = Define<std::vector<int>>("t_list", {});
  const Override a(x, -0.1);
  const Override b(mode, "B");
  const Override c(list, {1, 2});
  EXPECT_EQ(x.Get(), -0.1F);
  EXPECT_EQ(mode.Get(), "b");
  EXPECT_THAT(list.Get(), ElementsAre(1, 2));
}

TEST_F(OverrideTest, InvalidValueIsFatalEvenAfterValidOnes) {
  auto& n = Define("t_n", 0, {.min = -2, .max = 2});
  auto& u = Define("t_u", 0U);
  auto& x = Define("t_x", 1.0, {.min = 0.5});
  auto& color = DefineColor("t_color");
  auto& even = Define<int>("t_even", 0, {.check = [](int v) {
                             return v % 2 == 0
                                        ? absl::OkStatus()
                                        : absl::InvalidArgumentError("odd");
                           }});
  const Override a(n, -2);
  const Override b(u, 1);
  const Override c(x, 0.5);
  const Override d(color, Color::kBlue);
  const Override e(even, 2);
  EXPECT_DEATH(
      { const Override bad(n, 3); },
      "t_n: bad value \"3\" from override at .*override_test.cc");
  EXPECT_DEATH({ const Override bad(n, -3); }, "at least -2");
  EXPECT_DEATH({ const Override bad(u, -1); }, "uint32");
  EXPECT_DEATH({ const Override bad(x, -1.0); }, "at least 0.5");
  EXPECT_DEATH({ const Override bad(x, std::nan("")); }, "at least 0.5");
  EXPECT_DEATH({ const Override bad(color, Color{3}); }, "red, green, blue");
  EXPECT_DEATH({ const Override bad(even, 3); }, "odd");
}

TEST_F(OverrideTest, OptionThatAllowsNoneIsFatal) {
  auto& a = Define("t_a", 0, {.mutability = Mutability::kProcess});
  auto& b =
      Define<std::string>("t_b", "", {.mutability = Mutability::kStartup});
  EXPECT_DEATH(
      { const Override guard(a, 0); }, "t_a: allows no override.*kProcess");
  EXPECT_DEATH(
      { const Override guard(b, ""); }, "t_b: allows no override.*kStartup");
}

TEST_F(OverrideTest, EndingOnAnotherThreadIsFatal) {
  auto& n = Define("t_n", 0);
  auto guard = std::make_unique<Override<int>>(n, 1);
  auto scope = std::make_unique<knobs::ScopedContext>(Context());
  EXPECT_DEATH(std::thread([&] { guard.reset(); }).join(),
               "t_n: the override at .* ended on another thread");
  EXPECT_DEATH(std::thread([&] { scope.reset(); }).join(),
               "ScopedContext ended on another thread");
}

// A guard on a string may reuse the memory of the thread's last one.
TEST_F(OverrideTest, ALaterGuardChangesNoViewOrContext) {
  auto& text = Define<std::string>("t_text", "");
  std::optional<Override<std::string>> guard(std::in_place, text, "viewed");
  const auto view = text.View();
  guard.emplace(text, "captured");
  const Context context = Context::Current();
  guard.emplace(text, "read");
  EXPECT_EQ(text.Get(), "read");
  guard.reset();
  const int line = __LINE__ + 1;
  const Override last(text, "last");
  EXPECT_EQ(*view, "viewed");
  EXPECT_EQ(context.Get(text), "captured");
  EXPECT_EQ(text.Get(), "last");
  EXPECT_THAT(knobs::Config::Global().Explain("t_text")->ToString(),
              HasSubstr("override_test.cc:" + std::to_string(line)));
  EXPECT_EQ(*knobs::Config::Global().ReadText("t_text"), "last");
}

TEST_F(OverrideTest, ALaterGuardOnAStringIsValidatedToo) {
  auto& mode =
      Define<std::string>("t_mode", "safe", {.choices = {"safe", "fast"}});
  auto& checked = Define<std::string>(
      "t_checked", "", {.check = [](const std::string& text) {
        return text == "bad" ? absl::InvalidArgumentError("no")
                             : absl::OkStatus();
      }});
  for (const char* spelling : {"fast", "FAST", " fast"}) {
    const Override a(mode, spelling);
    const Override b(checked, spelling);
    EXPECT_EQ(mode.Get(), "fast");
  }
  const char* null = nullptr;
  EXPECT_DEATH({ const Override guard(mode, "slow"); }, "t_mode: bad value");
  EXPECT_DEATH({ const Override guard(mode, null); }, "t_mode: bad value");
  EXPECT_DEATH(
      { const Override guard(checked, "bad"); }, "t_checked: bad value");
}

TEST_F(OverrideTest, EveryGuardRunsTheCheckOnceAndKeepsToTheBounds) {
  int calls = 0;
  auto& other = Define("t_other", 0);
  auto& n =
      Define<int>("t_n", 0, {.min = -5, .max = 5, .check = [&](int v) {
                               ++calls;
                               return v == 3 ? other.Set(1) : absl::OkStatus();
                             }});
  calls = 0;
  for (const int value : {1, 1, -5, 5}) {
    const Override guard(n, value);
    EXPECT_EQ(n.Get(), value);
  }
  EXPECT_EQ(calls, 4);
  EXPECT_DEATH({ const Override guard(n, 6); }, "t_n: bad value");
  EXPECT_DEATH({ const Override guard(n, -6); }, "t_n: bad value");
  EXPECT_DEATH({ const Override guard(n, 3); }, "not change them");
}

TEST_F(OverrideTest, ACheckThatRefusesOnceIsFatal) {
  bool refuses = false;
  auto& n = Define<int>("t_n", 0, {.check = [&](int /*value*/) {
                          return std::exchange(refuses, false)
                                     ? absl::InvalidArgumentError("no")
                                     : absl::OkStatus();
                        }});
  const Override first(n, 1);
  refuses = true;
  EXPECT_DEATH({ const Override guard(n, 2); }, "t_n: its check refused");
}

TEST_F(OverrideTest, NestedGuardsOnAStringKeepTheirOwnText) {
  auto& text = Define<std::string>("t_text", "");
  const std::function<void(int, int)> nest = [&](int round, int depth) {
    const std::string own = std::to_string(100 * round + depth);
    const Override guard(text, own);
    if (depth < 6) nest(round, depth + 1);
    EXPECT_EQ(*text.View(), own);
  };
  for (int round = 0; round < 3; ++round) nest(round, 0);
}

TEST_F(OverrideTest, GuardsSurviveTheGrowthOfTheThreadsTable) {
  std::vector<Option<int>*> options;
  std::vector<std::unique_ptr<Override<int>>> guards;
  for (int i = 0; i < 100; ++i) {
    options.push_back(&Define("t_" + std::to_string(i), -1));
    guards.push_back(std::make_unique<Override<int>>(*options.back(), i));
  }
  int expected = 0;
  for (const Option<int>* option : options)
    EXPECT_EQ(option->Get(), expected++);
}

}  // namespace
}  // namespace test
