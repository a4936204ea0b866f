#include "support.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace test {

bool AbslParseFlag(absl::string_view text, Endpoint* out, std::string* error) {
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos ||
      !absl::SimpleAtoi(text.substr(colon + 1), &out->port)) {
    *error = absl::StrCat("no port in ", text);
    return false;
  }
  out->host = std::string(text.substr(0, colon));
  return true;
}

std::string AbslUnparseFlag(const Endpoint& endpoint) {
  return absl::StrCat(endpoint.host, ":", endpoint.port);
}

::testing::AssertionResult IsError(const absl::Status& status,
                                   absl::StatusCode code,
                                   const Strings& parts) {
  const std::string printed =
      status.ToString(absl::StatusToStringMode::kWithEverything);
  if (printed.find("Source Location") != std::string::npos) {
    return ::testing::AssertionFailure() << "a trace in " << printed;
  }
  if (status.code() != code) {
    return ::testing::AssertionFailure() << "wrong code: " << status;
  }
  for (const std::string& part : parts) {
    if (std::string(status.message()).find(part) == std::string::npos) {
      return ::testing::AssertionFailure() << "no " << part << " in " << status;
    }
  }
  return ::testing::AssertionSuccess();
}

Option<Color>& DefineColor(std::string_view name, bool in_fingerprint) {
  return Define<Color>(name, Color::kRed,
                       {.choices = {{"red", Color::kRed},
                                    {"green", Color::kGreen},
                                    {"blue", Color::kBlue}},
                        .in_fingerprint = in_fingerprint});
}

Argv::Argv(const Strings& arguments) : texts_({"prog"}) {
  texts_.insert(texts_.end(), arguments.begin(), arguments.end());
  for (std::string& text : texts_) pointers_.push_back(text.data());
  pointers_.push_back(nullptr);
}

absl::StatusOr<Strings> ParseKnown(const Strings& arguments) {
  Argv line(arguments);
  return knobs::ParseKnownFlags(line.argc(), line.argv());
}

std::string TextOf(std::string_view name) {
  const absl::StatusOr<std::string> text = Registry().ReadText(name);
  return text.ok() ? *text : text.status().ToString();
}

Strings Changes(const knobs::Outcome& outcome) {
  Strings changes;
  for (const knobs::Change& change : outcome.changed) {
    changes.push_back(
        absl::StrCat(change.name, ": ", change.before, " -> ", change.after));
  }
  return changes;
}

knobs::OptionInfo InfoOf(std::string_view name) {
  for (const knobs::OptionInfo& info : Registry().List()) {
    if (info.name == name) return info;
  }
  ADD_FAILURE() << name << " is not listed";
  return {};
}

std::string StderrOf(const std::function<void()>& action) {
  ::testing::internal::CaptureStderr();
  action();
  return ::testing::internal::GetCapturedStderr();
}

std::string StdoutOf(const std::function<void()>& action) {
  ::testing::internal::CaptureStdout();
  action();
  return ::testing::internal::GetCapturedStdout();
}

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

void OnThreads(size_t count, const std::function<void(size_t)>& work) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (size_t i = 0; i < count; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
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
  read_end_ = ends[0];
}

Pipe::~Pipe() { close(read_end_); }

std::string ReadAll(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

KnobsTest::KnobsTest() {
  std::string name = ::testing::TempDir() + "knobs.XXXXXX";
  EXPECT_NE(mkdtemp(name.data()), nullptr);
  directory_ = name;
}

KnobsTest::~KnobsTest() { std::filesystem::remove_all(directory_); }

std::string KnobsTest::Write(const std::string& name,
                             const std::string& text) const {
  std::ofstream(Path(name), std::ios::binary) << text;
  return Path(name);
}

}  // namespace test

int main(int argc, char** argv) {
  ::testing::InitGoogleMock(&argc, argv);
  knobs::testing::FailOnLeakedChanges();
  return RUN_ALL_TESTS();
}
