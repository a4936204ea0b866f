// The part of support.h that depends on the system.
//
// Windows has no fork. So a child is the test program again, which runs the
// same test in the same directory, as far as the call that made it. For each
// earlier call, it reads the outcome that the parent kept.

#include <io.h>
#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "base/os/os.h"
#include "support.h"

int setenv(const char* name, const char* text, int /*overwrite*/) {
  return knobs::internal::os::SetVariable(name, text).ok() ? 0 : -1;
}
int unsetenv(const char* name) {
  return knobs::internal::os::SetVariable(name, std::nullopt).ok() ? 0 : -1;
}

namespace test {
namespace {

namespace fs = std::filesystem;

// A child's arguments are "--child", the number of its call, and the root.
const bool kIsChild = __argc > 3 && __argv[1] == std::string("--child");
wchar_t* const kFirstEnvironment = [] {
  if (kIsChild) {
    unsetenv("GTEST_TOTAL_SHARDS");
    unsetenv("GTEST_SHARD_INDEX");
  }
  return GetEnvironmentStringsW();
}();

fs::path root;  // It has the test's directory, and the outcomes.
int calls = 0;  // In this test.

std::string Record(int call, const char* part) {
  return (root / absl::StrCat(call, ".", part)).string();
}

std::string ReadText(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

DWORD StartAndAwait(int call) {
  const ::testing::TestInfo& test =
      *::testing::UnitTest::GetInstance()->current_test_info();
  std::string line = absl::StrCat(
      "\"", _pgmptr, "\" --child ", call, " \"", root.string(),
      "\" --gtest_filter=", test.test_suite_name(), ".", test.name());
  STARTUPINFOA start = {};
  start.cb = sizeof start;
  // What the child prints before its call is dropped.
  static std::FILE* const nowhere = std::fopen("NUL", "r+");
  start.dwFlags = STARTF_USESTDHANDLES;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  start.hStdInput = start.hStdOutput = start.hStdError =
      reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(nowhere)));
  // NOLINTEND(performance-no-int-to-ptr)
  PROCESS_INFORMATION child = {};
  EXPECT_TRUE(CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE,
                             CREATE_UNICODE_ENVIRONMENT | DETACHED_PROCESS,
                             kFirstEnvironment, nullptr, &start, &child));
  if (WaitForSingleObject(child.hProcess, 60'000) != WAIT_OBJECT_0)
    TerminateProcess(child.hProcess, STILL_ACTIVE);
  DWORD status = STILL_ACTIVE;
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  EXPECT_TRUE(fs::exists(Record(call, "out"))) << "The child missed its call.";
  return status;
}

}  // namespace

Outcome RunInChild(const std::function<void()>& action) {
  const int call = calls++;
  if (!kIsChild) {
    const DWORD status = StartAndAwait(call);
    std::ofstream(Record(call, "status")) << static_cast<int>(status);
  } else if (call == std::stoi(__argv[2])) {
    // The child of a death test has the same arguments, and output of its own.
    if (std::strstr(GetCommandLineA(), "internal_run_death_test") == nullptr) {
      std::fflush(nullptr);
      std::freopen(Record(call, "out").c_str(), "w", stdout);
      std::freopen(Record(call, "err").c_str(), "w", stderr);
      std::setvbuf(stderr, nullptr, _IONBF, 0);
    }
    action();
    std::exit(0);
  }
  return {std::stoi(ReadText(Record(call, "status"))),
          ReadText(Record(call, "out")), ReadText(Record(call, "err"))};
}

void ExpectInChild(const std::function<void()>& checks) {
  const Outcome outcome = RunInChild([&] {
    checks();
    std::fflush(nullptr);
    std::_Exit(::testing::Test::HasFailure() ? 1 : 0);
  });
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

bool InterruptEveryInstruction(void (* /*handler*/)(),
                               const std::function<void()>& /*work*/) {
  return false;
}

Pipe::Pipe(const std::string& text)
    : path_(absl::StrCat(R"(\\.\pipe\knobs.)", GetCurrentProcessId())) {
  HANDLE pipe = CreateNamedPipeA(path_.c_str(), PIPE_ACCESS_OUTBOUND,
                                 PIPE_TYPE_BYTE, 1, 4096, 0, 0, nullptr);
  const auto writer = std::make_shared<std::thread>([pipe, text] {
    ConnectNamedPipe(pipe, nullptr);
    DWORD written = 0;
    WriteFile(pipe, text.data(), static_cast<DWORD>(text.size()), &written,
              nullptr);
    CloseHandle(pipe);
  });
  close_ = [this, writer] {
    const std::ifstream reader(path_);  // The writer may still wait for one.
    writer->join();
  };
}

KnobsTest::KnobsTest() {
  calls = 0;
  root = kIsChild ? fs::path(__argv[3])
                  : fs::temp_directory_path() /
                        absl::StrCat("knobs.", GetCurrentProcessId());
  directory_ = root / "files";
  fs::remove_all(kIsChild ? directory_ : root);
  fs::create_directories(directory_);
}

KnobsTest::~KnobsTest() { fs::remove_all(root); }

}  // namespace test
