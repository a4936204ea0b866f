// Signals and cancellations that reach a thread while knobs uses a file.

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "absl/base/config.h"
#include "support.h"

namespace test {
namespace {

using InterruptionTest = KnobsTest;

// Runs `work` on a thread that has been asked to stop, and returns whether it
// got to the end.
bool FinishesThoughCancelled(const std::function<void()>& work) {
  bool finished = false;
  std::thread([&] {
    pthread_cancel(pthread_self());
    work();
    int old_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old_state);
    finished = old_state == PTHREAD_CANCEL_ENABLE;
  }).join();
  return finished;
}

TEST_F(InterruptionTest, CancelledThreadLoadsAWholeDirectory) {
  auto& n = Define("t_n", 0);
  Write("t_n", "1");
  EXPECT_TRUE(
      FinishesThoughCancelled([&] { EXPECT_OK(knobs::LoadFile(Path(""))); }));
  EXPECT_EQ(n.Get(), 1);
}

TEST_F(InterruptionTest, CancelledThreadWritesAWholeSummary) {
  Define("t_n", 0);
  EXPECT_TRUE(FinishesThoughCancelled(
      [&] { EXPECT_OK(knobs::WriteSummary(Path("run"))); }));
  EXPECT_THAT(ReadAll(Path("run/config.txt")), HasSubstr("t_n"));
}

TEST_F(InterruptionTest, CancelledThreadReadsASecretsFile) {
  auto& token = Define<std::string>("t_token", "", {.secret = true});
  const ScopedEnv file("T_TOKEN_FILE", Write("token", "old"));
  Write("token", "new");
  EXPECT_TRUE(
      FinishesThoughCancelled([] { EXPECT_OK(Registry().ReloadEnv()); }));
  EXPECT_EQ(token.Get(), "new");
}

TEST_F(InterruptionTest, CancelledThreadWarnsAndGoesOn) {
  auto& n = Define("t_n", 0, {.aliases = {"t_old"}});
  const auto set = [] { EXPECT_OK(Registry().UpdateFromText("t_old", "1")); };
  EXPECT_THAT(StderrOf([&] { EXPECT_TRUE(FinishesThoughCancelled(set)); }),
              HasSubstr("t_old is an old name"));
  EXPECT_EQ(n.Get(), 1);
}

// A cancellation in a system call leaks without exceptions, and the sanitizers
// and qemu cannot follow one.
#if defined(__cpp_exceptions) && defined(__x86_64__) && \
    !defined(ABSL_HAVE_ADDRESS_SANITIZER) &&            \
    !defined(ABSL_HAVE_THREAD_SANITIZER)
TEST_F(InterruptionTest, LoadOfAFileMayBeCancelledAtAnyMoment) {
  auto& n = Define("t_n", 0);
  const std::string path = Write("a.json", R"({"t_n": 1})");
  // A cancellation in `open` can lose the descriptor, so a child does this.
  ExpectInChild([&] {
    for (unsigned round = 0; round < 500; ++round) {
      std::thread loader([&] {
        while (true) knobs::LoadFile(path).IgnoreError();
      });
      usleep(200 + round);
      pthread_cancel(loader.native_handle());
      loader.join();
    }
    EXPECT_OK(knobs::LoadFile(Write("a.json", R"({"t_n": 2})")));
    EXPECT_EQ(n.Get(), 2);
  });
}
#endif

TEST_F(InterruptionTest, SignalsDoNotFailTheLoadOfAPipe) {
  auto& n = Define("t_n", 0);
  const std::string path = Path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  struct sigaction without_restart = {};
  without_restart.sa_handler = [](int /*signal*/) {};
  struct sigaction old = {};
  sigaction(SIGUSR1, &without_restart, &old);
  Event returned;
  std::thread loader([&] {
    EXPECT_OK(knobs::LoadFile(path));
    returned.Raise();
  });
  const auto interrupt = [&] {
    for (int i = 0; i < 20; ++i) {
      pthread_kill(loader.native_handle(), SIGUSR1);
      usleep(1000);
    }
  };
  int pipe = -1;
  while (pipe < 0 && !returned.raised()) {
    interrupt();  // The loader waits for a writer.
    pipe = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
  }
  interrupt();  // The loader waits for bytes.
  const std::string text = R"({"t_n": 1})";
  if (!returned.raised()) {
    EXPECT_GT(write(pipe, text.data(), text.size()), 0);
  }
  close(pipe);
  loader.join();
  sigaction(SIGUSR1, &old, nullptr);
  EXPECT_EQ(n.Get(), 1);
}

}  // namespace
}  // namespace test
