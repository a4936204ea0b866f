#include <future>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <thread>

#include "support.h"

namespace test {
namespace {

using ::knobs::ScopedContext;

class ContextTest : public KnobsTest {
 protected:
  Option<int>& n = Define("t_n", 1, {.min = 0});
  Option<std::string>& text = Define<std::string>("t_text", "global");
};

TEST_F(ContextTest, OutlivesItsGuardsAndFollowsTheProcessOtherwise) {
  const Context context = [&] {
    const Override guard(text, "mine");
    return Context::Current();
  }();
  ASSERT_OK(n.Set(2));
  const Override guard(n, 3);
  EXPECT_EQ(context.Get(text), "mine");
  EXPECT_EQ(context.Get(n), 2);
  EXPECT_EQ(context.With(n, 4)->ToString(), "t_n=4, t_text=\"mine\"");
  EXPECT_EQ(context.ToString(), "t_text=\"mine\"");
}

TEST_F(ContextTest, ScopeHidesOlderGuardsButNotNewerOnes) {
  std::optional<Override<int>> older(std::in_place, n, 2);
  std::optional<ScopedContext> scope(Context().With(text, "scoped").value());
  EXPECT_EQ(n.Get(), 1);
  std::optional<Override<std::string>> newer(std::in_place, text, "newer");
  EXPECT_EQ(Context::Current().ToString(), "t_text=\"newer\"");
  scope.reset();
  EXPECT_EQ(Context::Current().ToString(), "t_n=2, t_text=\"newer\"");
}

TEST_F(ContextTest, BindTakesMoveOnlyCallablesArgumentsAndResults) {
  const Override guard(n, 10);
  const auto make = [&] {
    return knobs::Bind([this, own = std::make_unique<int>(1)](
                           std::unique_ptr<int> given) mutable {
      *given += *own + n.Get();
      own.reset();
      return given;
    });
  };
  EXPECT_EQ(
      *std::async(std::launch::async, make(), std::make_unique<int>(100)).get(),
      111);
  std::packaged_task<std::unique_ptr<int>(std::unique_ptr<int>)> task(make());
  auto result = task.get_future();
  std::thread(std::move(task), std::make_unique<int>(200)).join();
  EXPECT_EQ(*result.get(), 211);
}

TEST_F(ContextTest, BindKeepsReferencesAndFitsStdFunction) {
  int target = 0;
  const auto pass = knobs::Bind([](int& in) -> int& { return in; });
  EXPECT_EQ(&pass(target), &target);
  std::function<int()> read;
  {
    const Override guard(n, 5);
    read = knobs::Bind([&] { return n.Get(); });
  }
  const Override guard(n, 6);
  EXPECT_EQ(read(), 5);
  EXPECT_EQ(n.Get(), 6);
}

TEST_F(ContextTest, WorkerThatAlreadyExistsKeepsNothingFromATask) {
  std::promise<std::function<void()>> queue;
  std::vector<int> seen;
  std::thread worker([&] {
#ifdef __cpp_exceptions
    EXPECT_THROW(queue.get_future().get()(), std::runtime_error);
#else
    queue.get_future().get()();
#endif
    seen.push_back(n.Get());
  });
  std::function<void()> task;
  {
    const Override guard(n, 5);
    task = knobs::Bind([&] {
      seen.push_back(n.Get());
#ifdef __cpp_exceptions
      throw std::runtime_error("task");
#endif
    });
  }
  queue.set_value(task);
  worker.join();
  EXPECT_THAT(seen, ElementsAre(5, 1));
}

TEST_F(ContextTest, ManyThreadsShareOneBoundTask) {
  const Override guard(text, std::string(100, 'x'));
  const auto task = knobs::Bind([&] {
    for (int i = 0; i < 100; ++i) {
      const Override inner(n, i);
      EXPECT_EQ(text.View()->size(), 100U);
      EXPECT_EQ(knobs::Bind([&] { return n.Get(); })(), i);
    }
  });
  OnThreads(8, [&](size_t /*me*/) { task(); });
}

TEST_F(ContextTest, ThreadLocalDestructorsMayReadAndOverride) {
#ifdef __MINGW32__
  GTEST_SKIP() << "MinGW frees a thread_local before its destructor runs.";
#endif
  struct AtExit {
    ~AtExit() { action(); }
    std::function<void()> action;
  };
  std::string seen;
  std::thread([&] {
    thread_local const AtExit kFirstMadeLastGone{[&] {
      seen = text.Get();
      const Override guard(text, "late");
      seen += *text.View();
    }};
    thread_local const Override kForTheThread(text, "thread");
    EXPECT_EQ(text.Get(), "thread");
  }).join();
  EXPECT_EQ(seen, "globallate");
}

TEST_F(ContextTest, CheckSeesTheContextsOverridesAndNotTheThreads) {
  auto& below = Define<int>("t_below", 0, {.check = [&](int v) {
                              return v <= n.Get()
                                         ? absl::OkStatus()
                                         : absl::InvalidArgumentError("above");
                            }});
  EXPECT_OK(Context().With(n, 100)->With(below, 50));
  const Override guard(n, 100);
  EXPECT_ERROR(Context().With(below, 50), kInvalidArgument, "above");
}

TEST_F(ContextTest, TextFromOutsideGivesAStatus) {
  Define("t_fixed", 0, {.mutability = Mutability::kProcess});
  const Context none;
  EXPECT_EQ(none.WithText("t_n", "7", {"t_n", "t_text"})->Get(n), 7);
  EXPECT_ERROR(none.WithText("t_n", "-1"), kInvalidArgument, "at least 0");
  EXPECT_EQ(Describe(none.WithText("t_m", "1", {"t_m"})),
            "NOT_FOUND: unknown option \"t_m\"");
  EXPECT_ERROR(none.WithText("t_fixed", "1"), kFailedPrecondition);
  EXPECT_ERROR(none.WithText("t_text", "x", {"t_n"}), kFailedPrecondition,
               "t_n");
  EXPECT_ERROR(none.WithText("t_n", "1", {}), kFailedPrecondition);
  EXPECT_ERROR(none.WithText("t_n", "1", Strings()), kFailedPrecondition);
  EXPECT_THAT(Describe(none.WithText("t_txet", "1", {"t_n"})),
              Not(HasSubstr("t_text")));
}

TEST_F(ContextTest, ALargeContextHasTheLatestValueOfEachOption) {
  std::vector<Option<int>*> options(200);
  for (size_t i = 0; i < options.size(); ++i)
    options[i] = &Define("t_many_" + std::to_string(i), 0);
  std::mt19937 random(1);
  std::vector<std::pair<Context, std::vector<int>>> history = {
      {Context(), std::vector<int>(options.size())}};
  for (int step = 1; step <= 1000; ++step) {
    auto [context, values] = history[step % 50 == 0 ? random() % history.size()
                                                    : history.size() - 1];
    const size_t i = random() % options.size();
    values[i] = step;
    const knobs::ScopedContext scope(context);
    const Override guard(*options[i], step);
    history.emplace_back(step % 2 == 0
                             ? Context::Current()
                             : context.With(*options[i], step).value(),
                         values);
  }
  for (size_t at = 0; at < history.size(); at += 37) {
    const auto& [context, values] = history[at];
    const std::string printed = context.ToString() + ",";
    for (size_t i = 0; i < options.size(); ++i) {
      ASSERT_EQ(context.Get(*options[i]), values[i]);
      if (values[i] == 0) continue;
      ASSERT_THAT(printed, HasSubstr("t_many_" + std::to_string(i) + "=" +
                                     std::to_string(values[i]) + ","));
    }
  }
}

}  // namespace
}  // namespace test
