// What the start-up call does for options that were never used.

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "../unit/support.h"

namespace test {
namespace {

using ::knobs::internal::Digest;

KNOBS_OPTION(int16_t, bare_count, -7, "A \"count\".");
KNOBS_OPTION(int, Bare_Mixed, 0x10, "Help.");
KNOBS_OPTION(float, bare_ratio, 0.1, "Help.");
KNOBS_OPTION(double, bare_zero, -0.0, "Help.");
KNOBS_OPTION(double, bare_whole, 3, "Help.");
KNOBS_OPTION(std::string, bare_text, "a,b\\", "Help.");
KNOBS_OPTION(std::optional<int>, bare_none, std::nullopt, "Help.");

bool default_sets_a_variable = false;
KNOBS_OPTION(int, bare_loader,
             default_sets_a_variable ? setenv("BARE_COUNT", "5", 1) : 0,
             "Help.");

using StartUpTest = KnobsTest;

TEST_F(StartUpTest, OnlyHelpAndSpacesLeaveADigestAlone) {
  constexpr uint64_t kDigest = Digest("1", R"("A.", .min = 1)");
  EXPECT_EQ(Digest("1", R"("B" "\", .max = 2",.min=1)"), kDigest);
  EXPECT_NE(Digest("2", R"("A.", .min = 1)"), kDigest);
  EXPECT_NE(Digest("1", R"("A.", .max = 1)"), kDigest);
  EXPECT_NE(Digest(R"("a b")", R"("")"), Digest(R"("ab")", R"("")"));
}

TEST_F(StartUpTest, HasItsDefaultAndHelp) {
  ExpectInChild([] {
    ASSERT_OK(Registry().Validate());
    EXPECT_EQ(bare_count.Get(), -7);
    EXPECT_EQ(Bare_Mixed.Get(), 16);
    EXPECT_EQ(bare_ratio.Get(), 0.1F);
    EXPECT_EQ(TextOf("bare_zero"), "-0");
    EXPECT_EQ(bare_whole.Get(), 3.0);
    EXPECT_EQ(bare_text.Get(), "a,b\\");
    EXPECT_EQ(bare_none.Get(), std::nullopt);
    EXPECT_EQ(InfoOf("bare_count").help, "A \"count\".");
    EXPECT_EQ(InfoOf("bare_ratio").default_value, "0.1");
  });
}

TEST_F(StartUpTest, DefineCopiesTheTextsAndChecksTheDefault) {
  ExpectInChild([] {
    std::string name = "bare_defined";
    std::string help = "Some help that is too long to be in the string itself.";
    const std::string expected = help;
    Option<int>& option = *Registry().Define<int>(name, 4, help).value();
    name.assign(name.size(), 'x');
    help.assign(help.size(), 'x');
    EXPECT_EQ(option.Get(), 4);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
    EXPECT_STREQ(option.name().data(), "bare_defined");
    EXPECT_EQ(InfoOf("bare_defined").help, expected);
    EXPECT_ERROR(Registry().Define<int16_t>("bare_big", 70000, ""),
                 kInvalidArgument, "70000");
  });
}

TEST_F(StartUpTest, StartUpReportsABadVariable) {
  ExpectInChild([] {
    setenv("BARE_COUNT", "70000", 1);
    setenv("BARE_MIXED", "x", 1);
    EXPECT_ERROR(ParseKnown({}), kInvalidArgument, "BARE_COUNT", "BARE_MIXED");
  });
}

TEST_F(StartUpTest, StartUpSeesAVariableThatADefaultSets) {
  ExpectInChild([] {
    default_sets_a_variable = true;
    ASSERT_OK(ParseKnown({}));
    EXPECT_EQ(bare_count.Get(), 5);
  });
}

TEST_F(StartUpTest, StartUpWarnsOfAMisspeltVariable) {
  ExpectInChild([] {
    setenv("BARE_CUONT", "1", 1);
    EXPECT_THAT(StderrOf([] { EXPECT_OK(ParseKnown({})); }),
                HasSubstr("did you mean BARE_COUNT?"));
  });
}

TEST_F(StartUpTest, ALaterVariableIsUnseenUntilAReload) {
  ExpectInChild([] {
    ASSERT_OK(ParseKnown({}));
    setenv("BARE_COUNT", "1", 1);
    setenv("BARE_TEXT", "new", 1);
    ASSERT_OK(Registry().Validate());
    EXPECT_EQ(bare_count.Get(), -7);
    EXPECT_EQ(bare_text.Get(), "a,b\\");
    ASSERT_OK(Registry().ReloadEnv());
    EXPECT_EQ(bare_count.Get(), 1);
    EXPECT_EQ(bare_text.Get(), "new");
  });
}

TEST_F(StartUpTest, FollowsAPolicyFromBeforeOrAfterStartUp) {
  for (const bool starts_first : {false, true}) {
    ExpectInChild([&] {
      setenv("my_BARE_COUNT", "1", 1);
      setenv("my_BARE_TEXT", "no", 1);
      if (starts_first) {
        ASSERT_OK(ParseKnown({}));
      }
      ASSERT_OK(
          Registry().SetEnvPolicy({.prefix = "my_", .keep = {"bare_text"}}));
      ASSERT_OK(ParseKnown({}));
      EXPECT_EQ(bare_count.Get(), 1);
      EXPECT_EQ(bare_text.Get(), "a,b\\");
    });
  }
}

TEST_F(StartUpTest, ASaverForgetsTheStartUpReading) {
  ExpectInChild([] {
    {
      const ConfigSaver saver;
      ASSERT_OK(ParseKnown({}));
    }
    setenv("BARE_COUNT", "1", 1);
    EXPECT_EQ(bare_count.Get(), 1);
  });
}

TEST_F(StartUpTest, FirstUsesRaceWithStartUp) {
  ExpectInChild([] {
    OnThreads(4, [](size_t i) {
      if (i == 0) {
        EXPECT_OK(Registry().Validate());
      } else if (i == 1) {
        EXPECT_OK(bare_whole.Set(4));
      }
      EXPECT_EQ(InfoOf("bare_count").default_value, "-7");
      EXPECT_EQ(bare_count.Get(), -7);
      EXPECT_EQ(bare_text.Get(), "a,b\\");
    });
    EXPECT_EQ(bare_whole.Get(), 4.0);
  });
}

}  // namespace
}  // namespace test
