// The test kit. tests/programs/leaky_test.cc covers FailOnLeakedChanges.

#include <cstdlib>
#include <optional>

#include "gtest/gtest-spi.h"
#include "support.h"

namespace test {
namespace {

KNOBS_OPTION(bool, kit_fast, false, "Help.");
KNOBS_OPTION(Color, kit_color, Color::kRed, "Help.",
             .choices = {{"red", Color::kRed},
                         {"light-green", Color::kGreen},
                         {"crimson", Color::kRed}});
KNOBS_OPTION(int, kit_port, 1, "Help.", .mutability = Mutability::kStartup);

KNOBS_OPTION(bool, kit_secret, false, "Help.", .secret = true);

using TestKitTest = KnobsTest;

TEST_F(TestKitTest, SaverRestoresLayersPresetsLatchesAndNames) {
  ASSERT_OK(kit_fast.Set(true));
  std::vector<bool> heard;
  const auto subscription =
      kit_fast.OnChange([&](bool v) { heard.push_back(v); });
  const std::string before = knobs::DumpText();
  for (int round = 2; round <= 3; ++round) {
    const ConfigSaver saver;
    Define("t_n", round);
    ASSERT_OK(Registry().DefinePreset(
        "p", {.values = {{"kit_color", "light-green"}}}));
    ASSERT_OK(Registry().ApplyPreset("p"));
    ASSERT_OK(kit_fast.Reset());
    ASSERT_OK(kit_port.Set(round));
    EXPECT_EQ(kit_port.Get(), round);
  }
  EXPECT_EQ(knobs::DumpText(), before);
  EXPECT_THAT(heard, ElementsAre(true, false, true, false, true));
}

TEST_F(TestKitTest, RetiredOptionStillReadsButCannotChange) {
  Option<int>* n = nullptr;
  {
    const ConfigSaver saver;
    n = &Define("t_n", 7);
  }
  EXPECT_EQ(n->Get(), 7);
  EXPECT_ERROR(n->Set(1), kFailedPrecondition, "retired");
}

TEST_F(TestKitTest, ScopedEnvNestsAndUndoesBoth) {
  {
    const ScopedEnv set("KIT_FAST", "on");
    EXPECT_TRUE(kit_fast.Get());
    {
      const ScopedEnv unset("KIT_FAST", std::nullopt);
      EXPECT_FALSE(kit_fast.Get());
    }
    EXPECT_STREQ(std::getenv("KIT_FAST"), "on");
    EXPECT_TRUE(kit_fast.Get());
  }
  EXPECT_EQ(std::getenv("KIT_FAST"), nullptr);
  EXPECT_FALSE(kit_fast.Get());
}

TEST_F(TestKitTest, ScopedEnvFailsTheTestIfAStartupOptionWasRead) {
  {
    const ScopedEnv env("KIT_PORT", "2");
    EXPECT_EQ(kit_port.Get(), 2);
  }
  EXPECT_EQ(kit_port.Get(), 1);
  EXPECT_NONFATAL_FAILURE(
      { const ScopedEnv env("KIT_PORT", "2"); }, "start-up");
}

TEST_F(TestKitTest, ScopedEnvUndoesAOneWaySwitch) {
  const ScopedEnv on("T_SWITCH", "on");
  auto& one_way =
      Define<bool>("t_switch", true, {.check = [](bool next) {
                     return next && TextOf("t_switch") == "false"
                                ? absl::FailedPreconditionError("off")
                                : absl::OkStatus();
                   }});
  {
    const ScopedEnv off("T_SWITCH", "off");
    EXPECT_FALSE(one_way.Get());
  }
  EXPECT_TRUE(one_way.Get());
}

using AllValuesTest = ::testing::TestWithParam<Context>;
INSTANTIATE_TEST_SUITE_P(Kit, AllValuesTest,
                         knobs::testing::AllValues(kit_fast, kit_color),
                         ::testing::PrintToStringParamName());

TEST_P(AllValuesTest, GivesEachCombinationOnceUnderItsName) {
  const knobs::ScopedContext scope(GetParam());
  const auto& unit = *::testing::UnitTest::GetInstance();
  EXPECT_EQ(unit.current_test_suite()->total_test_count(), 4);
  EXPECT_THAT(unit.current_test_info()->name(),
              ::testing::EndsWith(
                  std::string("/kit_color_") +
                  (kit_color.Get() == Color::kRed ? "red" : "light_45_green") +
                  "__kit_fast_" + TextOf("kit_fast")));
}

using AllSecretValuesTest = ::testing::TestWithParam<Context>;
INSTANTIATE_TEST_SUITE_P(Kit, AllSecretValuesTest,
                         knobs::testing::AllValues(kit_secret),
                         ::testing::PrintToStringParamName());

TEST_P(AllSecretValuesTest, HaveNamesOfTheirOwn) {
  EXPECT_THAT(
      ::testing::UnitTest::GetInstance()->current_test_info()->name(),
      ::testing::EndsWith(GetParam().Get(kit_secret) ? "_true" : "_false"));
}

KNOBS_OPTION(int, hermetic_n, 1, "");
KNOBS_OPTION(int, hermetic_twice, 2 * hermetic_n.Get(), "");

using DefaultsOnlyTest = KnobsTest;

TEST_F(DefaultsOnlyTest, NoSourceFromBeforeCounts) {
  const ScopedEnv variable("HERMETIC_N", "5");
  const ScopedEnv late_variable("T_LATE", "5");
  Option<int>& port = Define("t_port", 1, {.mutability = Mutability::kStartup});
  Option<int>& changed = Define("t_changed", 1);
  ASSERT_OK(changed.SetDefault(2));
  ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_changed": 5, "t_late": 6})"),
                            {.ignore_unknown = true}));
  ASSERT_OK(ParseKnown({"--t_port=5"}));
  const auto values = [&] {
    return std::vector{hermetic_n.Get(), hermetic_twice.Get(), port.Get(),
                       changed.Get()};
  };
  EXPECT_THAT(values(), ElementsAre(5, 10, 5, 5));
  {
    const knobs::testing::DefaultsOnly hermetic;
    EXPECT_OK(Registry().ReloadEnv());
    EXPECT_OK(knobs::ReloadFiles());
    EXPECT_THAT(values(), ElementsAre(1, 2, 1, 2));
    EXPECT_EQ(Define("t_late", 1).Get(), 1);
    {
      const ScopedEnv own("HERMETIC_N", "5");
      EXPECT_EQ(hermetic_twice.Get(), 10);
    }
    EXPECT_EQ(hermetic_n.Get(), 1);
  }
  EXPECT_THAT(values(), ElementsAre(5, 10, 5, 5));
  EXPECT_EQ(Registry().Sources().size(), 1U);
}

TEST_F(DefaultsOnlyTest, ASaverMayKeepDefinitions) {
  {
    const ConfigSaver saver({.keep_definitions = true});
    ASSERT_OK(Define("t_kept", 1).Set(2));
  }
  EXPECT_EQ(TextOf("t_kept"), "1");
}

}  // namespace
}  // namespace test
