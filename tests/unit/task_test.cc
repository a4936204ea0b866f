#include <algorithm>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support.h"

namespace test {
namespace {

using knobs::TaskOverrides;
using IntGuard = std::optional<Override<int>>;

class TaskTest : public KnobsTest {
 protected:
  int Read(TaskOverrides& task) {
    return task.Run([&] { return n_.Get(); });
  }

  Option<int>& n_ = Define("t_n", 0);
};

TEST_F(TaskTest, StartsFromTheThreadsOverridesOrFromAContext) {
  IntGuard guard(std::in_place, n_, 1);
  TaskOverrides current;
  TaskOverrides given(*Context().With(n_, 2));
  TaskOverrides empty(Context{});
  guard.emplace(n_, 3);
  ASSERT_OK(n_.Set(4));
  EXPECT_EQ(Read(current), 1);
  EXPECT_EQ(Read(given), 2);
  EXPECT_EQ(Read(empty), 4);
  EXPECT_EQ(n_.Get(), 3);
}

TEST_F(TaskTest, ExplainShowsTheTasksGuardsAndNotTheThreads) {
  TaskOverrides task;
  const Override threads(n_, 1);
  IntGuard guard;
  task.Run([&] { guard.emplace(n_, 2); });
  const auto explanation =
      task.Run([] { return knobs::Config::Global().Explain("t_n"); });
  EXPECT_EQ(explanation->winner.value, "2");
  ASSERT_EQ(explanation->hidden.size(), 1U);
  EXPECT_EQ(explanation->hidden[0].value, "0");
}

TEST_F(TaskTest, SlicesNestEvenInOneTask) {
  TaskOverrides a;
  TaskOverrides b;
  IntGuard in_a;
  IntGuard in_b;
  a.Run([&] {
    b.Run([&] {
      in_b.emplace(n_, 2);
      a.Run([&] { a.Run([&] { in_a.emplace(n_, 1); }); });
      EXPECT_EQ(n_.Get(), 2);
    });
    EXPECT_EQ(n_.Get(), 1);
  });
  EXPECT_EQ(n_.Get(), 0);
}

TEST_F(TaskTest, ASliceMayMoveOrDestroyItsTask) {
  IntGuard guard;
  auto task = std::make_unique<TaskOverrides>();
  task->Run([&] {
    guard.emplace(n_, 1);
    task = std::make_unique<TaskOverrides>(std::move(*task));
  });
  EXPECT_EQ(Read(*task), 1);
  task->Run([&] {
    task.reset();
    EXPECT_EQ(n_.Get(), 1);
  });
  EXPECT_EQ(n_.Get(), 0);
}

TEST_F(TaskTest, RunAfterAMoveIsFatal) {
  TaskOverrides task;
  const TaskOverrides other = std::move(task);
  EXPECT_DEATH(Read(task), "moved from");  // NOLINT(bugprone-use-after-move)
}

TEST_F(TaskTest, ASliceOnAnotherThreadWaits) {
  TaskOverrides task;
  IntGuard count;
  const auto work = [&] {
    for (int i = 0; i < 2000; ++i)
      task.Run([&] { count.emplace(n_, n_.Get() + 1); });
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(Read(task), 4000);
}

TEST_F(TaskTest, AGuardMayEndWhileAnotherThreadRunsOrDestroysItsTask) {
  for (int round = 0; round < 100; ++round) {
    std::optional<TaskOverrides> task(std::in_place);
    std::list<Override<int>> older;
    std::list<Override<int>> newer;
    task->Run([&] {
      for (int i = 0; i < 50; ++i) older.emplace_back(n_, 1);
      for (int i = 0; i < 50; ++i) newer.emplace_back(n_, 2);
    });
    std::thread other([&] { newer.clear(); });
    while (older.size() > 1) task->Run([&] { older.pop_back(); });
    if (round % 2 == 0) task.reset();
    other.join();
    EXPECT_EQ(task ? Read(*task) : 1, 1);
  }
}

#ifdef __cpp_exceptions
TEST_F(TaskTest, AnExceptionEndsTheSlice) {
  TaskOverrides task(*Context().With(n_, 1));
  EXPECT_THROW(task.Run([] { throw std::runtime_error("no"); }),
               std::runtime_error);
  EXPECT_EQ(n_.Get(), 0);
  std::thread([&] { EXPECT_EQ(Read(task), 1); }).join();
}
#endif

// Makes random slices, on this thread and on others. It compares what each of
// them sees with plain lists of the live guards and scopes.
class TaskModelTest : public KnobsTest {
 protected:
  using Seen = std::pair<int, std::string>;
  struct Item {
    Seen scoped = {0, ""};
    IntGuard number;
    std::optional<Override<std::string>> text;
    std::optional<knobs::ScopedContext> scope;
  };
  struct Stack {
    std::optional<TaskOverrides> task;  // The main thread's own stack has none.
    std::list<Item> items;
    Seen start = {0, ""};
  };

  int Pick(size_t count) { return static_cast<int>(random_() % count); }

  static Seen Expected(const Stack& stack) {
    Seen seen = stack.start;
    for (const Item& item : stack.items) {
      if (!item.text) seen.first = item.scoped.first;
      if (!item.number) seen.second = item.scoped.second;
    }
    return seen;
  }

  void Compare(const Stack& stack) {
    const Seen seen = Expected(stack);
    if (Pick(2) == 0) {
      ASSERT_EQ(Seen(n_.Get(), text_.Get()), seen);
    }
    if (Pick(2) == 0) {
      const uint64_t key = knobs::Fingerprint();
      ASSERT_EQ(keys_.emplace(seen, key).first->second, key);
      ASSERT_EQ(values_.emplace(key, seen).first->second, seen);
    }
    if (Pick(2) == 0) {
      ASSERT_EQ(Seen(kept_.Get(n_), kept_.Get(text_)), kept_values_);
      kept_ = Context::Current();
      kept_values_ = seen;
    }
  }

  void Push(Stack& stack) {
    Item& item = stack.items.emplace_back();
    item.scoped = {Pick(12),
                   std::string(static_cast<size_t>(Pick(12)) * 3, 'x')};
    const int kind = Pick(5);
    if (kind < 2) {
      item.number.emplace(n_, item.scoped.first);
    } else if (kind < 4) {
      item.text.emplace(text_, item.scoped.second);
    } else {
      item.scope.emplace(*Context()
                              .With(n_, item.scoped.first)
                              ->With(text_, item.scoped.second));
    }
  }

  // `busy` has the tasks that are in a slice.
  void Steps(Stack& stack, bool on_main, std::vector<Stack*> busy) {
    busy.push_back(&stack);
    for (int steps = Pick(6); steps > 0 && !HasFailure(); --steps) {
      Stack& other = stacks_[static_cast<size_t>(Pick(stacks_.size()))];
      const bool is_free = std::count(busy.begin(), busy.end(), &other) == 0;
      const int kind = Pick(20);
      if (kind < 6) {
        Push(stack);
      } else if (kind < 14 && !other.items.empty() &&
                 (on_main || is_free || &other == &stack)) {
        other.items.erase(
            std::next(other.items.begin(), Pick(other.items.size())));
      } else if (kind < 18 && other.task && busy.size() < 4 &&
                 (on_main || is_free)) {
        other.task->Run([&] { Steps(other, on_main, busy); });
      } else if (kind == 18 && other.task && is_free && on_main) {
        std::thread([&] {
          other.task->Run([&] { Steps(other, false, busy); });
        }).join();
      } else if (kind == 19 && other.task && is_free) {
        other.start = Expected(stack);
        other.task.emplace();  // The old task goes before its guards do.
        other.items.clear();
      }
      Compare(stack);
    }
  }

  Option<int>& n_ = Define<int>("t_n", 0, {.in_fingerprint = true});
  Option<std::string>& text_ =
      Define<std::string>("t_text", "", {.in_fingerprint = true});
  std::mt19937 random_{2026};
  std::vector<Stack> stacks_ = std::vector<Stack>(4);
  std::map<Seen, uint64_t> keys_;
  std::map<uint64_t, Seen> values_;
  Context kept_;
  Seen kept_values_ = {0, ""};
};

TEST_F(TaskModelTest, EachStackSeesItsOwnGuardsAndScopes) {
  for (size_t i = 1; i < stacks_.size(); ++i) stacks_[i].task.emplace();
  for (int i = 0; i < 3000 && !HasFailure(); ++i) Steps(stacks_[0], true, {});
  EXPECT_GT(keys_.size(), 64U);  // More than a thread remembers.
}

}  // namespace
}  // namespace test
