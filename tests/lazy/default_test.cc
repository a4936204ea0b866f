// Defaults that read other options.

#include <cstdlib>

#include "../unit/support.h"

namespace test {
namespace {

int doublings = 0;

KNOBS_OPTION(int, base, 1, "Help.");
KNOBS_OPTION(int, twice, (++doublings, base.Get() * 2), "Help.", .min = 1,
             .max = 100);
KNOBS_OPTION(int, chained, twice.GetGlobal() + 1, "Help.");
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

bool is_circular = false;
absl::Status ReadAfterChecked(int value);
KNOBS_OPTION(int, checked, 1, "Help.", .check = &ReadAfterChecked);
KNOBS_OPTION(int, after_checked, checked.Get() * 2, "Help.");
absl::Status ReadAfterChecked(int /*value*/) {
  if (is_circular) (void)after_checked.Get();
  return absl::OkStatus();
}

using DefaultTest = KnobsTest;

TEST_F(DefaultTest, SeesNoFileWhateverElseTheFileHolds) {
  for (const char* json : {R"({"base": 5})", R"({"$schema": "", "base": 5})",
                           R"({"base": 5, "other": 1})"}) {
    ExpectInChild([&] {
      ASSERT_OK(
          knobs::LoadFile(Write("a.json", json), {.ignore_unknown = true}));
      EXPECT_EQ(base.Get(), 5);
      EXPECT_EQ(twice.Get(), 2);
      EXPECT_EQ(base.Get(), 5);
    });
  }
}

TEST_F(DefaultTest, SeesOnlyVariablesByEveryWayOfReading) {
  ExpectInChild([] {
    setenv("ROOT", "/b", 1);
    ASSERT_OK(root.Set("/c"));
    ASSERT_OK(base.Set(7));
    const Override guard(base, 8);
    EXPECT_EQ(root.Get(), "/c");
    EXPECT_EQ(base.Get(), 8);
    EXPECT_EQ(leaf.Get(), "/b/b1");
    EXPECT_EQ(root.Get(), "/c");
    EXPECT_EQ(base.Get(), 8);
  });
}

TEST_F(DefaultTest, SeesTheVariableOfThePolicyAndNoSetDefault) {
  ExpectInChild([] {
    setenv("BASE", "a stranger's", 1);
    setenv("APP_BASE", "5", 1);
    ASSERT_OK(Registry().SetEnvPolicy({"APP_"}));
    ASSERT_OK(twice.SetDefault(50));
    EXPECT_EQ(chained.Get(), 11);
    EXPECT_THAT(StderrOf([] { EXPECT_OK(Registry().Validate()); }),
                HasSubstr("does not see 50 from default at"));
  });
}

TEST_F(DefaultTest, StartUpWarnsOnceThatItDoesNotFollowAFlagOrFile) {
  const auto warnings = [](const Strings& flags) {
    return RunInChild([&] {
             EXPECT_OK(ParseKnown(flags));
             EXPECT_OK(Registry().Validate());
           })
        .err;
  };
  EXPECT_EQ(warnings({"--twice=6", "--share=1"}),
            "knobs: warning: chained keeps its default, 3: its default or spec "
            "read twice as 2, "
            "and does not see 6 from flag --twice; it would see the variable "
            "TWICE\n");
  EXPECT_THAT(warnings({"--knobs_file", Write("a.json", R"({"base": 5})")}),
              HasSubstr("twice keeps its default, 2"));
  EXPECT_EQ(warnings({"--twice=6", "--chained=7", "--share=1"}), "");
  EXPECT_EQ(warnings({"--base=1"}), "");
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
    for (int round = 0; round < 3; ++round) {
      const ConfigSaver saver;
      const ScopedEnv env("ROOT", "/b");
      EXPECT_EQ(chained.Get(), 3);
    }
    setenv("BASE", "4", 1);
    EXPECT_EQ(twice.Get(), 8);
    setenv("BASE", "5", 1);
    ASSERT_OK(Registry().ReloadEnv());
    EXPECT_EQ(chained.Get(), 9);
    EXPECT_EQ(doublings, 2);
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
      const Outcome help = RunInChild([] {
        Argv line({"--help"});
        knobs::ParseCommandLine(line.argc(), line.argv());
      });
      EXPECT_EQ(help.status, 1);
      EXPECT_THAT(help.out, HasSubstr("--twice"));
    });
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
  ExpectInChild([] {
    ASSERT_OK(base.Set(5));
    {
      const Override guard(base, 6);
    }
    InterruptEveryInstruction([] { (void)base.Get(); },
                              [] { (void)twice.Get(); });
    EXPECT_EQ(twice.Get(), 2);
  });
}

TEST_F(DefaultTest, RecoversOnceABadVariableIsMended) {
  ExpectInChild([] {
    setenv("BASE", "x", 1);
    EXPECT_ERROR(Registry().Validate(), kInvalidArgument, "BASE");
    setenv("BASE", "3", 1);
    ASSERT_OK(Registry().ReloadEnv());
    EXPECT_OK(Registry().Validate());
    EXPECT_EQ(chained.Get(), 7);
  });
}

TEST_F(DefaultTest, FixesAStartupOptionEvenIfARuleReadsItFirst) {
  ExpectInChild([] {
    const auto rule = Registry().AddRule("r", [](const knobs::Values& values) {
      if (values.Get(fixed) == 5) (void)values.Get(after_fixed);
      return absl::OkStatus();
    });
    EXPECT_ERROR(fixed.Set(5), kFailedPrecondition,
                 "the definition of after_fixed");
    EXPECT_EQ(after_fixed.Get(), 2 * fixed.Get());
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
