// ReloadFiles and UnloadFile.

#include <malloc.h>

#include "absl/flags/flag.h"
#include "support.h"

ABSL_FLAG(int, reload_flag, 0, "Help.");

namespace test {
namespace {

using ::testing::IsEmpty;

class ReloadTest : public KnobsTest {
 protected:
  void SetUp() override {
    ASSERT_OK(knobs::LoadFile(Write("base.env", "T_QPS=1\nT_LOW=1")));
    ASSERT_OK(
        ParseKnown({"--knobs_file", Write("prod.json", R"({"t_qps": 1000})")}));
    watch_ = qps.OnChange([this](int value) { heard.push_back(value); });
  }

  Option<int>& qps = Define("t_qps", 0);
  Option<int>& low = Define("t_low", 0);
  std::vector<int> heard;

 private:
  knobs::Subscription watch_;
};

TEST_F(ReloadTest, UnchangedFilesChangeNothing) {
  EXPECT_THAT(Changes(knobs::ReloadFiles().value()), IsEmpty());
  Write("base.env", "T_QPS=2\nT_LOW=1\nOTHER=1");
  const knobs::Outcome outcome = knobs::ReloadFiles().value();
  EXPECT_THAT(Changes(outcome), IsEmpty());
  EXPECT_THAT(outcome.ignored, ElementsAre("OTHER"));
  EXPECT_THAT(heard, ElementsAre(1000));
}

TEST_F(ReloadTest, IsOneCommit) {
  Strings seen;
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    seen.push_back(std::to_string(values.Get(low)) + " " +
                   std::to_string(values.Get(qps)));
    return absl::OkStatus();
  });
  Write("base.env", "T_QPS=2\nT_LOW=3");
  Write("prod.json", "{\n\"t_qps\": 2000}");
  const knobs::Outcome outcome = knobs::ReloadFiles().value();
  EXPECT_THAT(Changes(outcome),
              ElementsAre("t_low: 1 -> 3", "t_qps: 1000 -> 2000"));
  EXPECT_EQ(outcome.changed.back().origin,
            "file " + Path("prod.json") + ", line 2");
  EXPECT_THAT(seen, ElementsAre("1 1000", "3 2000"));
  EXPECT_THAT(heard, ElementsAre(1000, 2000));
}

TEST_F(ReloadTest, OneBadFileKeepsEveryOldValue) {
  Write("base.env", "T_LOW=3");
  for (const char* bad :
       {"", R"({"t_qps": 20)", R"({"t_qsp": 2000})", R"({"t_qps": "x"})"}) {
    Write("prod.json", bad);
    EXPECT_THAT(Describe(knobs::ReloadFiles()), HasSubstr(Path("prod.json")));
  }
  std::filesystem::remove(Path("prod.json"));
  EXPECT_ERROR(knobs::ReloadFiles(), kNotFound, Path("prod.json"));
  EXPECT_EQ(low.Get(), 1);
  EXPECT_THAT(heard, ElementsAre(1000));
  Write("prod.json", "{}");
  EXPECT_THAT(Changes(knobs::ReloadFiles().value()),
              ElementsAre("t_low: 1 -> 3", "t_qps: 1000 -> 0"));
}

TEST_F(ReloadTest, AStartUpOptionWaitsForARestart) {
  auto& port = Define("t_port", 80, {.mutability = Mutability::kStartup});
  Write("prod.json", R"({"t_port": 81})");
  EXPECT_THAT(knobs::ReloadFiles()->needs_restart, IsEmpty());
  EXPECT_EQ(port.Get(), 81);
  for (const char* text :
       {R"({"t_port": 82, "t_qps": 5})", R"({"t_qps": 5})"}) {
    Write("prod.json", text);
    EXPECT_THAT(knobs::ReloadFiles()->needs_restart, ElementsAre("t_port"));
    EXPECT_EQ(port.Get(), 81);
    EXPECT_EQ(qps.Get(), 5);
  }
  Write("prod.json", R"({"t_port": 83})");
  EXPECT_ERROR(knobs::LoadFile(Path("prod.json")), kFailedPrecondition,
               "t_port");
  EXPECT_ERROR(port.Set(84), kFailedPrecondition, "t_port");

  // A rule sees the value that stays.
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    return values.Get(qps) < values.Get(port) ? absl::OkStatus()
                                              : absl::OutOfRangeError("no");
  });
  Write("prod.json", R"({"t_port": 200, "t_qps": 100})");
  EXPECT_ERROR(knobs::ReloadFiles(), kOutOfRange, "rule");
  Write("prod.json", R"({"t_port": 81})");
  EXPECT_THAT(knobs::ReloadFiles()->needs_restart, IsEmpty());
}

TEST_F(ReloadTest, AHeldOptionStillFollowsItsSources) {
  auto& port = Define("t_port", 80, {.mutability = Mutability::kStartup});
  ASSERT_OK(Registry().Provide({.name = "p", .values = {{"t_port", "81"}}}));
  EXPECT_EQ(port.Get(), 81);
  Write("base.env", "T_PORT=82");
  EXPECT_THAT(knobs::ReloadFiles()->needs_restart, IsEmpty());
  EXPECT_THAT(Registry().Provide({.name = "p"})->needs_restart,
              ElementsAre("t_port"));
  EXPECT_THAT(Registry().Explain("t_port")->ToString(),
              HasSubstr("81 from provider p\n  hides 82 from file"));
  EXPECT_OK(Registry().ReloadEnv());
  Write("base.env", "T_LOW=1");
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(knobs::ReloadFiles()->needs_restart, ElementsAre("t_port"));
  EXPECT_EQ(port.Get(), 81);
  ASSERT_OK(Registry().Update("t_port", 81));
  EXPECT_THAT(knobs::ReloadFiles()->needs_restart, IsEmpty());
}

TEST_F(ReloadTest, AnUnchangedValueIsCheckedOnlyIfItComesToWin) {
  bool refuses = false;
  Define("t_checked", 0, {.check = [&](int value) {
           return refuses && value == 1 ? absl::OutOfRangeError("no")
                                        : absl::OkStatus();
         }});
  Write("base.env", "T_CHECKED=1");
  Write("prod.json", R"({"t_checked": 2})");
  ASSERT_OK(knobs::ReloadFiles());
  refuses = true;
  EXPECT_OK(knobs::ReloadFiles());
  Write("prod.json", "{}");
  EXPECT_ERROR(knobs::ReloadFiles(), kOutOfRange, "t_checked");
}

TEST_F(ReloadTest, AnUnloadedFileIsNotReadAgain) {
  ASSERT_OK(knobs::UnloadFile(Path("./prod.json")));
  std::filesystem::remove(Path("prod.json"));
  EXPECT_OK(knobs::ReloadFiles());
  EXPECT_THAT(heard, ElementsAre(1000, 1));
  EXPECT_ERROR(knobs::UnloadFile(Path("prod.json")), kNotFound,
               "is not loaded");
}

TEST_F(ReloadTest, ASaverRestoresWhichFilesAreLoadedAndTheirOrder) {
  {
    const ConfigSaver saver;
    ASSERT_OK(knobs::LoadFile(Path("base.env")));
    ASSERT_OK(knobs::LoadFile(Write("test.env", "T_LOW=9")));
  }
  EXPECT_THAT(Changes(knobs::ReloadFiles().value()), IsEmpty());
}

TEST_F(ReloadTest, APipeKeepsItsValues) {
  EXPECT_OK(knobs::LoadFile(Pipe(R"({"t_low": 7})").path()));
  EXPECT_OK(knobs::ReloadFiles());
  EXPECT_EQ(low.Get(), 7);
}

TEST_F(ReloadTest, ReachesAdoptedFlags) {
  ASSERT_OK(knobs::AdoptAbslFlags());
  Write("prod.json", R"({"reload": {"flag": 3}})");
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_EQ(absl::GetFlag(FLAGS_reload_flag), 3);
  Write("prod.json", "{}");
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_EQ(absl::GetFlag(FLAGS_reload_flag), 0);
}

TEST_F(ReloadTest, OlderContentNeverReplacesNewer) {
  Event done;
  OnThreads(2, [&](size_t me) {
    while (me == 1 && !done.raised()) ASSERT_OK(knobs::ReloadFiles());
    for (int i = 2; me == 0 && i < 300; ++i) {
      Save("base.env", "T_LOW=" + std::to_string(i));
      EXPECT_OK(knobs::ReloadFiles());
      EXPECT_EQ(low.Get(), i);
    }
    done.Raise();
  });
}

#ifndef _WIN32
TEST_F(ReloadTest, LimitsOfMemoryHoldOver20000Reloads) {
  const auto heap_bytes = [] { return mallinfo2().uordblks; };
  if (heap_bytes() == 0) GTEST_SKIP() << "A sanitizer has replaced malloc.";
  ASSERT_OK(knobs::UnloadFile(Path("prod.json")));
  size_t before = 0;
  for (int i = 0; i < 20'100; ++i) {
    if (i == 100) before = heap_bytes();
    // ext4 would flush a truncated file.
    std::filesystem::remove(Path("base.env"));
    Write("base.env", "T_LOW=" + std::to_string(i) + (i % 4 == 0 ? "x" : ""));
    ASSERT_EQ(knobs::ReloadFiles().ok(), i % 4 != 0);
  }
  EXPECT_LT(heap_bytes(), before + 20'000);
}
#endif

TEST_F(ReloadTest, APreviewChangesNothing) {
  Option<int>& size = Define("t_previewed", 1);
  ASSERT_OK(knobs::LoadFile(Write("p.json", R"({"t_previewed": 2})")));
  Write("p.json", R"({"t_previewed": 3})");
  EXPECT_THAT(Changes(knobs::PreviewReload().value()),
              ElementsAre("t_previewed: 2 -> 3"));
  Write("p.json", R"({"t_previewed": "x"})");
  EXPECT_ERROR(knobs::PreviewReload(), kInvalidArgument, "t_previewed");
  EXPECT_EQ(size.Get(), 2);
  EXPECT_OK(Registry().Sources().back().error);
}

}  // namespace
}  // namespace test
