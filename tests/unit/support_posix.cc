// The part of support.h that depends on the system.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "support.h"

namespace test {

Outcome RunInChild(const std::function<void()>& action) {
  Outcome outcome;
  outcome.out = StdoutOf([&] {
    outcome.err = StderrOf([&] {
      const pid_t child = fork();
      if (child == 0) {
        const rlimit no_core = {};
        setrlimit(RLIMIT_CORE, &no_core);
        action();
        std::exit(0);
      }
      int status = 0;
      waitpid(child, &status, 0);
      outcome.status =
          WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    });
  });
  return outcome;
}

void ExpectInChild(const std::function<void()>& checks) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    checks();
    std::fflush(nullptr);
    // The parent's other threads are gone, so their memory would count as
    // leaks.
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  EXPECT_EQ(status, 0) << "The child failed.";
}

// A sanitizer's own code cannot be interrupted, and only x86 has a trap flag.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__) && !defined(__clang__)
bool InterruptEveryInstruction(void (*handler)(),
                               const std::function<void()>& work) {
  static std::atomic<void (*)()> current;
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* /*info*/, void* context) {
    constexpr greg_t kTrapFlag = 0x100;
    greg_t& flags =
        static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
    flags = current.load() != nullptr ? flags | kTrapFlag : flags & ~kTrapFlag;
    if (current.load() != nullptr) current.load()();
  };
  sigaction(SIGTRAP, &action, nullptr);
  current = handler;
  raise(SIGTRAP);
  work();
  current = nullptr;
  return true;
}
#else
bool InterruptEveryInstruction(void (* /*handler*/)(),
                               const std::function<void()>& /*work*/) {
  return false;
}
#endif

Pipe::Pipe(const std::string& text) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  EXPECT_EQ(write(ends[1], text.data(), text.size()),
            static_cast<ssize_t>(text.size()));
  close(ends[1]);
  path_ = "/dev/fd/" + std::to_string(ends[0]);
  close_ = [end = ends[0]] { close(end); };
}

KnobsTest::KnobsTest() {
  std::string name = ::testing::TempDir() + "knobs.XXXXXX";
  EXPECT_NE(mkdtemp(name.data()), nullptr);
  directory_ = name;
}

KnobsTest::~KnobsTest() { std::filesystem::remove_all(directory_); }

}  // namespace test
