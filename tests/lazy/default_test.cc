// Defaults that read other options.

#include <cstdlib>

#include "../unit/support.h"

namespace test {
namespace {

int doublings = 0;

KNOBS_OPTION(int, base, 1, "Help.");
KNOBS_OPTION(int, twice, (++doublings, base.Get() * 2), "Help.", .min = 1,
             .max = 100);
KNOBS_OPTION(int, chained, twice.Get() + 1, "Help.", .in_fingerprint = true);
KNOBS_OPTION(int, of_global, base.GetGlobal(), "Help.");
KNOBS_OPTION(int, capped, 0, "Help.", .min = 0, .max = base.Get());
KNOBS_OPTION(int, share, 1000 / twice.Get(), "Help.");
KNOBS_OPTION(std::string, root, "/a", "Help.");
KNOBS_OPTION(std::string, leaf,
             *root.View() + Registry().Snapshot().Get(root) + TextOf("base"),
             "Help.");
KNOBS_OPTION(int, plain, 1, "Help.", .aliases = {"old_plain"});
KNOBS_OPTION(int, fixed, 1, "Help.", .mutability = Mutability::kStartup);
KNOBS_OPTION(int, after_fixed, fixed.Get() * 2, "Help.");
KNOBS_OPTION(int, fixed_late, base.Get(), "Help.",
             .mutability = Mutability::kStartup);

KNOBS_OPTION(std::string, token, "", "Help.", .secret = true);
KNOBS_OPTION(std::string, url, "db://u:" + token.Get(), "Help.");
KNOBS_OPTION(std::string, banner, "at " + url.Get(), "Help.");

int ReadHen();
KNOBS_OPTION(bool, loops, false, "Help.");
KNOBS_OPTION(int, egg, loops.Get() ? ReadHen() : 0, "Help.");
KNOBS_OPTION(int, hen, egg.Get() + 1, "Help.");
int ReadHen() { return hen.Get(); }

bool is_circular = false;
absl::Status ReadAfterChecked(int value);
KNOBS_OPTION(int, checked, 1, "Help.", .check = &ReadAfterChecked);
KNOBS_OPTION(int, after_checked, checked.Get() * 2, "Help.");
absl::Status ReadAfterChecked(int /*value*/) {
  if (is_circular) (void)after_checked.Get();
  return absl::OkStatus();
}

KNOBS_OPTION(int, width, 1, "Help.");
KNOBS_OPTION(int, height, 1, "Help.");
KNOBS_OPTION(int, area, width.Get() * height.Get(), "Help.", .max = 100);
KNOBS_OPTION(bool, wide, false, "Help.");
KNOBS_OPTION(std::string, mode, "a", "Help.",
             .choices = wide.Get() ? Strings{"a", "b"} : Strings{"a"});

using DefaultTest = KnobsTest;

TEST_F(DefaultTest, AnInvalidDependentRefusesAChangeBeforeItsFirstUse) {
  ExpectInChild([] { EXPECT_ERROR(width.Set(101), kInvalidArgument, "area"); });
  ExpectInChild([] {
    EXPECT_ERROR(Context().With(width, 101), kInvalidArgument, "area");
  });
}

TEST_F(DefaultTest, ACommitDoesNotCrashAThreadWhoseOverridesItMakesInvalid) {
  ExpectInChild([] {
    const Context request = Context().With(width, 20).value();
    ASSERT_OK(height.Set(10));
    EXPECT_THAT(StderrOf([&] { EXPECT_EQ(request.Get(area), 10); }),
                HasSubstr("reads the process-wide value"));
    const knobs::ScopedContext scope(request);
    EXPECT_ERROR(Registry().Read<int>("area"), kInvalidArgument, "200");
  });
}

TEST_F(DefaultTest, ChoicesThatWouldChangeAreAnError) {
  ExpectInChild([] {
    EXPECT_ERROR(wide.Set(true), kInvalidArgument, "mode", ".choices");
  });
}

TEST_F(DefaultTest, FollowsEverySourceWhetherOrNotItWasReadBefore) {
  const std::string file = Write("a.json", R"({"base": 5})");
  const std::function<absl::Status()> sources[] = {
      [] { return base.Set(5); },
      [] { return base.SetDefault(5); },
      [] { return ParseKnown({"--base=5"}).status(); },
      [&] { return knobs::LoadFile(file); },
      [] {
        return StatusOf(
            Registry().Provide({.name = "p", .values = {{"base", "5"}}}));
      },
      [] {
        setenv("BASE", "5", 1);
        return StatusOf(Registry().ReloadEnv());
      }};
  for (const auto& source : sources) {
    for (const bool used_before : {false, true}) {
      ExpectInChild([&] {
        if (used_before) {
          EXPECT_EQ(chained.Get(), 3);
        }
        ASSERT_OK(source());
        EXPECT_EQ(chained.Get(), 11);
        EXPECT_EQ(TextOf("twice"), "10");
        EXPECT_THAT(Registry().Explain("twice")->inputs, ElementsAre("base"));
      });
    }
  }
}

TEST_F(DefaultTest, FollowsOverridesByEveryWayOfReading) {
  ExpectInChild([] {
    ASSERT_OK(root.Set("/c"));
    const auto fingerprint = knobs::Fingerprint();
    {
      const Override guard(base, 8);
      EXPECT_EQ(leaf.Get(), "/c/c8");
      EXPECT_EQ(chained.Get(), 17);
      EXPECT_EQ(Registry().Snapshot().Get(chained), 17);
      EXPECT_EQ(chained.GetGlobal(), 3);
      EXPECT_EQ(of_global.Get(), 1);
      EXPECT_NE(knobs::Fingerprint(), fingerprint);
      OnThreads(1, [](size_t) { EXPECT_EQ(chained.Get(), 3); });
      const Override own(twice, 50);
      EXPECT_EQ(chained.Get(), 51);
    }
    EXPECT_EQ(chained.Get(), 3);
    EXPECT_EQ(knobs::Fingerprint(), fingerprint);
    EXPECT_EQ(Context().With(base, 4)->Get(chained), 9);
  });
}

TEST_F(DefaultTest, ChangesInTheSameCommitForRulesAndCallbacks) {
  ExpectInChild([] {
    std::vector<int> seen;
    const auto watch = chained.OnChange([&](int n) { seen.push_back(n); });
    const auto rule = Registry().AddRule("r", [](const knobs::Values& values) {
      return values.Get(chained) == 15 ? absl::InvalidArgumentError("Not 15.")
                                       : absl::OkStatus();
    });
    ASSERT_OK(base.Set(5));
    EXPECT_ERROR(base.Set(7), kInvalidArgument, "Not 15.");
    ASSERT_OK(twice.Set(20));
    ASSERT_OK(base.Set(6));
    ASSERT_OK(twice.Reset());
    EXPECT_THAT(seen, ElementsAre(3, 11, 21, 13));
  });
}

TEST_F(DefaultTest, AChangeThatBreaksADependentIsRefused) {
  ExpectInChild([] {
    ASSERT_OK(Registry().Validate());
    EXPECT_ERROR(base.Set(51), kInvalidArgument, "twice", "at most 100");
    EXPECT_ERROR(Context().With(base, 51), kInvalidArgument, "at most 100");
    ASSERT_OK(base.Set(5));
    ASSERT_OK(capped.Set(5));
    EXPECT_ERROR(base.Set(4), kInvalidArgument, "capped", "at most 4");
    EXPECT_EQ(base.Get(), 5);
    EXPECT_OK(
        Registry().Commit(knobs::Transaction().Set(capped, 9).Set(base, 9)));
  });
}

TEST_F(DefaultTest, ThatReadsASecretIsASecret) {
  ExpectInChild([] {
    const auto outcome =
        Registry().Provide({.name = "p", .values = {{"token", "hunter2"}}});
    ASSERT_OK(outcome);
    EXPECT_EQ(banner.Get(), "at db://u:hunter2");
    EXPECT_TRUE(InfoOf("banner").secret);
    const Override guard(token, "hunter2 again");
    for (const std::string& report :
         {*knobs::DumpJson(), knobs::DumpText(), knobs::DumpHtml(),
          InfoOf("url").default_value, Registry().Explain("url")->ToString(),
          ::testing::PrintToString(Changes(*outcome))}) {
      EXPECT_THAT(report, Not(HasSubstr("hunter2")));
    }
  });
}

TEST_F(DefaultTest, ACycleIsAnError) {
  ExpectInChild([] {
    EXPECT_EQ(hen.Get(), 1);
    EXPECT_ERROR(loops.Set(true), kInvalidArgument, "itself");
    EXPECT_EQ(hen.Get(), 1);
  });
}

TEST_F(DefaultTest, FollowsAScopedEnvAndBack) {
  for (const bool used_before : {false, true}) {
    ExpectInChild([&] {
      if (used_before) {
        EXPECT_EQ(chained.Get(), 3);
      }
      {
        const ScopedEnv env("BASE", "10");
        EXPECT_EQ(chained.Get(), 21);
        EXPECT_OK(Context().With(capped, 10));
      }
      for (const knobs::OptionInfo& info : Registry().List()) {
        if (info.name != "twice") continue;
        EXPECT_EQ(info.default_value, "2");
      }
      EXPECT_EQ(chained.Get(), 3);
      EXPECT_ERROR(Context().With(capped, 10), kInvalidArgument, "at most 1");
    });
  }
}

TEST_F(DefaultTest, IsNotEvaluatedAgainWhileItsInputsStay) {
  ExpectInChild([] {
    for (const char* path : {"/b", "/c"}) {
      ASSERT_OK(root.Set(path));
      EXPECT_EQ(chained.Get(), 3);
    }
    EXPECT_EQ(doublings, 1);
  });
}

TEST_F(DefaultTest, BadVariableIsReportedAndIsFatalOnlyToARead) {
  // The numbers are good values of `base` that put `twice` out of range.
  for (const auto& bad :
       {std::pair("x", "variable BASE"), std::pair("0", "at least 1"),
        std::pair("51", "at most 100, with base = 51 from variable BASE")}) {
    ExpectInChild([&] {
      const char* cause = bad.second;
      setenv("BASE", bad.first, 1);
      EXPECT_ERROR(ParseKnown({}), kInvalidArgument, cause);
      EXPECT_ERROR(Registry().Validate(), kInvalidArgument, cause);
      EXPECT_ERROR(Registry().Read<int>("chained"), kInvalidArgument, cause);
      EXPECT_DEATH((void)twice.Get(), cause);
    });
    const Outcome help = RunInChild([&] {
      setenv("BASE", bad.first, 1);
      Argv line({"--help"});
      knobs::ParseCommandLine(line.argc(), line.argv());
    });
    EXPECT_EQ(help.status, 1);
    EXPECT_THAT(help.out, HasSubstr("--twice"));
  }
}

TEST_F(DefaultTest, VariableThatLeavesNoValidValueIsReported) {
  ExpectInChild([] {
    setenv("BASE", "-1", 1);
    EXPECT_ERROR(Registry().Validate(), kInvalidArgument,
                 "capped: .min is above .max", "variable BASE");
    EXPECT_ERROR(capped.Set(0), kInvalidArgument, ".min is above .max");
  });
}

TEST_F(DefaultTest, SeesTheVariableOfTheOptionWhoseCheckNeedsIt) {
  ExpectInChild([] {
    setenv("CHECKED", "5", 1);
    is_circular = true;
    EXPECT_EQ(checked.Get(), 5);
    EXPECT_EQ(after_checked.Get(), 10);
    is_circular = false;
    const ScopedEnv env("CHECKED", "1");
    EXPECT_EQ(after_checked.Get(), 2);
  });
}

TEST_F(DefaultTest, IsNotMisledByASignalHandlersReads) {
  NEEDS_POSIX("signals");
  ExpectInChild([] {
    ASSERT_OK(base.Set(5));
    {
      const Override guard(base, 6);
    }
    InterruptEveryInstruction([] { (void)base.Get(); },
                              [] { (void)twice.Get(); });
    EXPECT_EQ(twice.Get(), 10);
  });
}

TEST_F(DefaultTest, RecoversOnceABadVariableIsFixed) {
  ExpectInChild([] {
    setenv("BASE", "x", 1);
    EXPECT_ERROR(Registry().Validate(), kInvalidArgument, "BASE");
    setenv("BASE", "3", 1);
    ASSERT_OK(Registry().ReloadEnv());
    EXPECT_OK(Registry().Validate());
    EXPECT_EQ(chained.Get(), 7);
  });
}

TEST_F(DefaultTest, NeverDisagreesWithAStartupOption) {
  ExpectInChild([&] {
    ASSERT_OK(
        knobs::LoadFile(Write("a.json", R"({"old_plain": 2, "fixed": 5})")));
    EXPECT_EQ(after_fixed.Get(), 10);
  });
  ExpectInChild([] {
    for (const int value : {5, 6, 1}) {
      const ConfigSaver saver;
      ASSERT_OK(fixed.Set(value));
      EXPECT_EQ(after_fixed.Get(), 2 * value);
      EXPECT_EQ(fixed.Get(), value);
      EXPECT_ERROR(fixed.Set(9), kFailedPrecondition);
    }
  });
}

TEST_F(DefaultTest, ANewInputReleasesNoHeldValue) {
  ExpectInChild([] {
    ASSERT_OK(
        Registry().Provide({.name = "p", .values = {{"fixed_late", "7"}}}));
    EXPECT_EQ(fixed_late.Get(), 7);
    ASSERT_OK(
        Registry().Provide({.name = "p", .values = {{"fixed_late", "8"}}}));
    const ScopedEnv input("BASE", "2");
    EXPECT_EQ(fixed_late.Get(), 7);
  });
}

TEST_F(DefaultTest, IsNotEvaluatedByDefine) {
  ExpectInChild([] {
    Define("t_n", 1);
    EXPECT_EQ(doublings, 0);
  });
}

}  // namespace
}  // namespace test
