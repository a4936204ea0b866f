// A child process, forked while other threads are inside knobs.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <list>
#include <thread>

#include "support.h"

namespace test {
namespace {

class ForkTest : public KnobsTest {
 protected:
  void UseEverything() {
    int heard = 0;
    const auto subscription = n.OnChange([&](int v) { heard = v; });
    EXPECT_OK(n.Set(-1));
    EXPECT_EQ(heard, -1);
    for (int i = 0; i < 100; ++i) EXPECT_OK(text.Set(std::to_string(i)));
    const uint64_t key = knobs::Fingerprint();
    const Override guard(text, "guarded");
    EXPECT_NE(knobs::Fingerprint(), key);
    EXPECT_EQ(Define("f_new", 3).Get(), 3);
    EXPECT_OK(knobs::LoadFile(file));
    EXPECT_OK(ParseKnown({"--f_n=-2"}));
    EXPECT_OK(knobs::WriteSummary(Path("run")));
    EXPECT_THAT(knobs::DumpJson().value(), HasSubstr("guarded"));
  }

  // Runs `action` on another thread and `forks` on this one. The other thread
  // stays alive until `forks` returns, as ExpectInChild requires.
  static void ForkBeside(const std::function<void()>& action,
                         const std::function<void()>& forks) {
    Event forked;
    std::thread other([&] {
      action();
      forked.Await();
    });
    forks();
    forked.Raise();
    other.join();
  }

  // Forks while another thread is inside the function that `Pause` is put in.
  void ForkDuring(const std::function<void()>& action,
                  const std::function<void()>& checks) {
    ForkBeside(action, [&] {
      paused_.Await();
      ExpectInChild(checks);
      go_on_.Raise();
    });
  }
  absl::Status Pause(bool now) {
    if (!now) return absl::OkStatus();
    paused_.Raise();
    go_on_.Await();
    return absl::OkStatus();
  }

  Option<int>& n = Define("f_n", 0);
  Option<std::string>& text =
      Define<std::string>("f_text", "", {.in_fingerprint = true});
  const std::string file = Write("a.json", R"({"f_n": 1})");

 private:
  Event paused_;
  Event go_on_;
};

TEST_F(ForkTest, ChildCanUseEverythingWhileThreadsWriteAndDump) {
  std::atomic<bool> done = false;
  const auto subscription = n.OnChange([](int) {});
  OnThreads(4, [&](size_t me) {
    for (int i = 0; !done; ++i) {
      if (me == 0) {
        ExpectInChild([&] { UseEverything(); });
        done = i == 40 || HasFailure();
      } else if (me == 1) {
        EXPECT_OK(Registry().Commit(
            knobs::Transaction().Set(n, i).Set(text, std::to_string(i))));
      } else if (me == 2) {
        EXPECT_OK(knobs::WriteSummary(Path("run")));
      } else {
        (void)text.View();
      }
    }
  });
}

// A child's `exit` flushes every stream, and the child shares its parent's
// files. A limit on file size raises a signal inside the write of a summary, so
// the handler forks at that moment. Anything that the child then flushes fails.
TEST_F(ForkTest, ChildHasNothingToFlushIntoASummary) {
  ExpectInChild([&] {
    static int status = -1;
    std::signal(SIGXFSZ, [](int /*signal*/) {
      if (fork() == 0) _exit(std::fflush(nullptr) == 0 ? 0 : 1);
      wait(&status);
    });
    rlimit limit = {};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit no_room = {0, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &no_room);
    const absl::Status written = knobs::WriteSummary(Path("run"));
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_THAT(Describe(written), HasSubstr("File too large"));
    EXPECT_EQ(status, 0);
  });
}

TEST_F(ForkTest, ChildCanRunATaskWhoseGuardsAThreadWasEnding) {
  knobs::TaskOverrides task;
  std::list<Override<int>> guards;
  task.Run([&] {
    for (int i = 1; i <= 3000; ++i) guards.emplace_back(n, i);
  });
  Event ended;
  const auto end_guards = [&] {
    while (guards.size() > 1) guards.pop_front();
    ended.Raise();
  };
  ForkBeside(end_guards, [&] {
    do {
      ExpectInChild(
          [&] { EXPECT_EQ(task.Run([&] { return n.Get(); }), 3000); });
    } while (!ended.raised() && !HasFailure());
  });
}

TEST_F(ForkTest, ChildCanWriteThoughAThreadWasInARule) {
  const auto rule = Registry().AddRule(
      "r", [&](const knobs::Values& v) { return Pause(v.Get(n) == 13); });
  ForkDuring([&] { EXPECT_OK(n.Set(13)); },
             [&] {
               EXPECT_EQ(n.Get(), 0);
               UseEverything();
             });
}

TEST_F(ForkTest, ChildHearsOfChangesThoughAThreadWasInTheCallback) {
  std::atomic<int> heard = 0;
  auto subscription = n.OnChange([&](int v) {
    heard = v;
    Pause(v == 13).IgnoreError();
  });
  ForkDuring([&] { EXPECT_OK(n.Set(13)); },
             [&] {
               EXPECT_OK(n.Set(14));
               EXPECT_EQ(heard, 14);
               subscription = {};
             });
}

TEST_F(ForkTest, RuleOrCallbackMayFork) {
  pid_t child = -1;
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& v) {
    if (v.Get(n) == 13 && child < 0) child = fork();
    return absl::OkStatus();
  });
  const auto subscription = n.OnChange([&](int v) {
    if (v == 13) ExpectInChild([&] { EXPECT_OK(n.Set(14)); });
  });
  EXPECT_OK(n.Set(13));
  if (child == 0) {
    UseEverything();
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace test
