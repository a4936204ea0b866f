// What is different on Windows.

#include <windows.h>

#include <fstream>
#include <iostream>

#include "absl/flags/flag.h"
#include "base/os/os.h"
#include "support.h"

ABSL_FLAG(std::string, win_note, "", "Help.");

namespace test {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::Each;

struct Watched {
  std::shared_ptr<int> life = std::make_shared<int>();
};
bool AbslParseFlag(absl::string_view /*text*/, Watched* /*out*/,
                   std::string* /*error*/) {
  return true;
}
std::string AbslUnparseFlag(const Watched& /*value*/) { return "watched"; }

class WindowsTest : public KnobsTest {
 protected:
  // Opens a file as another program might, until the result is dropped.
  std::shared_ptr<void> Open(const std::string& name, DWORD access,
                             DWORD share) const {
    HANDLE file = CreateFileW(fs::path(Path(name)).c_str(), access, share,
                              nullptr, OPEN_EXISTING, 0, nullptr);
    EXPECT_NE(file, INVALID_HANDLE_VALUE);
    return {file, &CloseHandle};
  }

  Option<int>& n = Define("t_n", 0);
  Option<std::string>& text = Define<std::string>("t_text", "");
};

TEST_F(WindowsTest, AVariableMatchesInAnyCase) {
  const ScopedEnv number("t_N", "3");
  EXPECT_EQ(n.Get(), 3);
  const ScopedEnv accented("T_\u00c9", "4");
  EXPECT_EQ(Define("t_own", 0, {.env = "t_\u00e9"}).Get(), 4);
}

TEST_F(WindowsTest, StartUpReadsAVariableInAnyCaseAndDoesNotWarn) {
  ExpectInChild([] {
    std::vector<const Option<int>*> options;
    // So many are looked up in a copy of the environment.
    for (int i = 0; i < 100; ++i) {
      setenv(("my_t_many" + std::to_string(i)).c_str(), "7", 1);
      options.push_back(&Define("t_many" + std::to_string(i), 0));
    }
    ASSERT_OK(Registry().SetEnvPolicy({.prefix = "MY_"}));
    EXPECT_EQ(StderrOf([] { EXPECT_OK(ParseKnown({})); }), "");
    for (const Option<int>* option : options) EXPECT_EQ(option->Get(), 7);
  });
}

TEST_F(WindowsTest, ASecretStaysSecretInAnyCase) {
  Define<std::string>("t_token", "", {.secret = true});
  const ScopedEnv token("t_token", "hunter2");
  ASSERT_OK(knobs::LoadFile(Write("a.env", "T_TEXT=x${t_Token}")));
  EXPECT_EQ(text.Get(), "xhunter2");
  EXPECT_THAT(knobs::DumpText(), Not(HasSubstr("hunter2")));
  ASSERT_OK(knobs::UnloadFile(Path("a.env")));
  EXPECT_THAT(knobs::ChildEnvironment().value(),
              Each(Not(HasSubstr("hunter2"))));
}

TEST_F(WindowsTest, AChildGetsEachVariableOnce) {
  const ScopedEnv number("t_n", "3");
  const Override guard(n, 4);
  const Strings environment = knobs::ChildEnvironment().value();
  EXPECT_THAT(environment, Contains("T_N=4"));
  EXPECT_THAT(environment, Not(Contains("t_n=3")));
}

TEST_F(WindowsTest, AVariableIsUtf8AndMayBeLongOrEmpty) {
  ASSERT_OK(text.SetDefault("default"));
  for (const auto& [wide, utf8] :
       {std::pair<std::wstring, std::string>(L"\u65e5\U0001f600",
                                             "\u65e5\U0001f600"),
        {std::wstring(20'000, L'x'), std::string(20'000, 'x')},
        {L"", ""}}) {
    const ScopedEnv restored("T_TEXT", "old");
    SetEnvironmentVariableW(L"T_TEXT", wide.c_str());
    ASSERT_OK(Registry().ReloadEnv());
    EXPECT_EQ(text.Get(), utf8);
  }
}

TEST_F(WindowsTest, APathMayBeBeyondAscii) {
  const fs::path directory = fs::path(Path("")) / L"\u65e5 \u00e9";
  ASSERT_OK(n.Set(5));
  ASSERT_OK(knobs::WriteSummary(directory));
  ASSERT_OK(n.Reset());
  fs::remove(directory / "config.txt");
  fs::rename(directory / "config.json", directory / L"\u672c.json");
  ASSERT_OK(knobs::LoadFile(directory));
  EXPECT_EQ(n.Get(), 5);
  EXPECT_EQ(Registry().Explain("t_n")->winner.origin,
            Path("\u65e5 \u00e9\\\u672c.json"));
  EXPECT_OK(knobs::UnloadFile(Path("\u65e5 \u00e9")));
}

TEST_F(WindowsTest, EachSpellingOfAPathIsOneSource) {
  const std::string path = Write("a.cfg", R"({"t_n": 2})");
  ASSERT_THAT(path, HasPattern(R"(^[A-Z]:\\)"));
  for (const std::string& spelling :
       {path, "json:" + path, fs::path(path).generic_string(),
        Path("x\\..\\.\\a.cfg")}) {
    ASSERT_OK(ParseKnown({"--knobs_file=" + spelling}));
    const knobs::Explanation why = *Registry().Explain("t_n");
    EXPECT_EQ(why.winner.origin, path);
    EXPECT_EQ(why.hidden.size(), 1U);
  }
}

TEST_F(WindowsTest, ADirectorysHiddenFilesAreSkipped) {
  Write("t_n", "2");
  ASSERT_TRUE(SetFileAttributesA(Write("desktop.ini", "[x]\ny = 1").c_str(),
                                 FILE_ATTRIBUTE_HIDDEN));
  ASSERT_OK(knobs::LoadFile(Path("")));
  EXPECT_EQ(n.Get(), 2);
}

TEST_F(WindowsTest, AFileOfOneValueIsText) {
  Write("t_text", "a\r\nb\r\n");
  ASSERT_OK(knobs::LoadFile(Path("")));
  EXPECT_EQ(text.Get(), "a\nb");
  Write("t_text", "caf\xe9");
  EXPECT_ERROR(knobs::ReloadFiles(), kInvalidArgument, "may be ANSI");
}

TEST_F(WindowsTest, AbseilsFlagsGetTextBeyondAscii) {
  const std::string inner = Write("\u65e5.flags", "--win_note=\u672c\n");
  const std::string outer = Write("a.flags", "--flagfile=" + inner + "\n");
  const auto note_after = [](const std::string& argument) {
    const Outcome outcome = RunInChild([&] {
      Argv line({argument});
      knobs::ParseCommandLine(line.argc(), line.argv());
      std::cout << absl::GetFlag(FLAGS_win_note);
    });
    return outcome.out + outcome.err;
  };
  EXPECT_EQ(note_after("--flagfile=" + outer), "\u672c");
  EXPECT_THAT(note_after("--flagfile=" + Write("ansi", "--win_note=\xe9")),
              HasSubstr("may be ANSI"));
  EXPECT_EQ(
      note_after("--flagfile=" + Write("z", "--win_note=\x1a\n--win_note=2")),
      "2");
  for (const std::string& note : Strings{"\u672c", std::string(2000, 'x')}) {
    const ScopedEnv variable("FLAGS_win_note", note);
    EXPECT_EQ(note_after("--fromenv=win_note"), note);
  }
}

TEST_F(WindowsTest, AFileCanBeReplacedWhileItIsRead) {
  const std::string path = Write("a.json", "old");
  std::string read;
  ASSERT_OK(knobs::internal::os::ReadBlocks(path, [&](std::string_view block) {
    read += block;
    EXPECT_NE(Open("a.json", GENERIC_WRITE, FILE_SHARE_READ), nullptr);
    EXPECT_TRUE(MoveFileA(path.c_str(), Path("a.old").c_str()));
    EXPECT_TRUE(MoveFileA(Write("a.new", "new").c_str(), path.c_str()));
    EXPECT_TRUE(DeleteFileA(Path("a.old").c_str()));
    return true;
  }));
  EXPECT_EQ(read, "old");
  EXPECT_EQ(ReadAll(path), "new");
}

TEST_F(WindowsTest, ALockedFileIsRefusedAndChangesNothing) {
  ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_n": 2})")));
  const auto writer = Open("a.json", GENERIC_WRITE, /*share=*/0);
  EXPECT_ERROR(knobs::ReloadFiles(), kUnavailable,
               "a.json: another program has it open");
  EXPECT_EQ(n.Get(), 2);
}

TEST_F(WindowsTest, ASummaryWaitsForAReaderOfTheLastOne) {
  ASSERT_OK(knobs::WriteSummary(Path("run")));
  const std::string before = ReadAll(Path("run/config.json"));
  auto reader = Open("run/config.json", GENERIC_READ, FILE_SHARE_READ);
  const Override guard(n, 7);
  EXPECT_ERROR(knobs::WriteSummary(Path("run")), kPermissionDenied,
               "config.json", "another program has it open");
  EXPECT_EQ(ReadAll(Path("run/config.json")), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(Path("run")), {}), 2);

  std::thread closer([&] {
    Sleep(50);
    reader.reset();
  });
  EXPECT_OK(knobs::WriteSummary(Path("run")));
  closer.join();
  EXPECT_THAT(ReadAll(Path("run/config.json")), HasSubstr(R"("t_n": 7)"));
}

TEST_F(WindowsTest, AThreadsExitFreesTheValuesThatItRead) {
  auto& watched = Define("t_watched", Watched());
  std::weak_ptr<int> alive;
  std::thread([&] {
    const Override guard(watched, Watched());
    alive = watched.View()->life;
    EXPECT_FALSE(alive.expired());
  }).join();
  EXPECT_TRUE(alive.expired());
}

// ExitThread runs no destructor, so only the thread's cleanups free the lock.
TEST_F(WindowsTest, ACallbackIsCalledAgainAfterItsThreadEndedInIt) {
  int heard = 0;
  const auto subscription = n.OnChange([&](int value) {
    heard = value;
    if (value == 13) ExitThread(0);
  });
  const auto set = [](void* option) -> DWORD {
    return static_cast<Option<int>*>(option)->Set(13).ok() ? 1 : 2;
  };
  const std::shared_ptr<void> thread(
      CreateThread(nullptr, 0, set, &n, 0, nullptr), &CloseHandle);
  WaitForSingleObject(thread.get(), INFINITE);
  ASSERT_EQ(heard, 13);
  ASSERT_OK(n.Set(14));
  EXPECT_EQ(heard, 14);
}

}  // namespace
}  // namespace test
