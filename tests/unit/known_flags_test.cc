#include "support.h"

namespace test {
namespace {

class KnownFlagsTest : public KnobsTest {
 protected:
  Option<int>& n = Define("app_n", 4);
  Option<bool>& debug = Define("app_debug", false);
  Option<std::string>& name = Define<std::string>("app_name", "x");
};

TEST_F(KnownFlagsTest, LeavesTheRestUntouched) {
  EXPECT_THAT(ParseKnown({"--other", "7", "--app_n=2", "in.txt", "-", "", "--",
                          "--app_n=9"})
                  .value(),
              ElementsAre("prog", "--other", "7", "in.txt", "-", "", "--",
                          "--app_n=9"));
  EXPECT_EQ(n.Get(), 2);
  EXPECT_TRUE(knobs::ParseKnownFlags(0, nullptr)->empty());
}

TEST_F(KnownFlagsTest, TakesAbseilsSpellingsAndTheLastWins) {
  EXPECT_THAT(ParseKnown({"--app_n=1", "-app_n", "-3", "--app_debug", "file",
                          "--app_name=a=b"})
                  .value(),
              ElementsAre("prog", "file"));
  EXPECT_EQ(n.Get(), -3);
  EXPECT_TRUE(debug.Get());
  EXPECT_EQ(name.Get(), "a=b");
  ASSERT_OK(ParseKnown({"--noapp_debug", "--app_name="}));
  EXPECT_FALSE(debug.Get());
  EXPECT_EQ(name.Get(), "");
}

TEST_F(KnownFlagsTest, ReportsAllFaultsAndChangesNothing) {
  EXPECT_ERROR(ParseKnown({"--app_n=1", "--noapp_n", "--noapp_debug=1",
                           "--app_debug=", "--knobs_print=xml", "--app_name"}),
               kInvalidArgument, "--app_n is no bool",
               "--noapp_debug takes no value", "app_debug: bad value \"\"",
               "text, json, markdown, schema",
               "--app_name is missing its value");
  EXPECT_ERROR(ParseKnown({"--app_n=1", "--knobs_explain=app_m"}), kNotFound,
               "app_n");
  EXPECT_EQ(n.Get(), 4);
}

TEST_F(KnownFlagsTest, AnythingButAKnownFlagMayBeAValue) {
  for (const char* value : {"--", "-", "--other", "-5", "app_n"}) {
    EXPECT_THAT(ParseKnown({"--app_name", value, "--app_n=2"}).value(),
                ElementsAre("prog"));
    EXPECT_EQ(name.Get(), value);
  }
  for (const char* flag :
       {"--app_n=3", "-app_debug", "--noapp_debug", "--knobs_print=text"}) {
    EXPECT_ERROR(ParseKnown({"--app_name", flag}), kInvalidArgument,
                 "--app_name is missing its value");
  }
  ASSERT_OK(ParseKnown({"--app_name=--app_n=3"}));
  EXPECT_EQ(name.Get(), "--app_n=3");
}

TEST_F(KnownFlagsTest, WarnsOfLikelyMistakesOnly) {
  const auto warnings = [](const Strings& line) {
    return StderrOf([&] { EXPECT_OK(ParseKnown(line)); });
  };
  EXPECT_ERROR(ParseKnown({"--app_debug", "false"}), kInvalidArgument,
               "write --app_debug=VALUE");
  EXPECT_THAT(warnings({"--app_dbeug"}),
              HasSubstr("did you mean --app_debug?"));
  EXPECT_THAT(warnings({"\u2013app_n=1"}), HasSubstr(R"("\xe2\x80\x93app_n")"));
  EXPECT_THAT(warnings({"--app\u2013name=1"}),
              HasSubstr(R"(app\xe2\x80\x93name)"));
  EXPECT_EQ(warnings({"--verbose", "--port=1", "--app_debug", "in.txt"}), "");
}

TEST_F(KnownFlagsTest, WarnsOfAValueThatLooksLikeAFlag) {
  const std::string warning = StderrOf(
      [&] { EXPECT_OK(ParseKnown({"--app_name", "--other=hunter"})); });
  EXPECT_THAT(warning, HasSubstr(R"(--app_name takes "--other" as its value)"));
  EXPECT_THAT(warning, Not(HasSubstr("hunter")));
  EXPECT_EQ(StderrOf([&] {
              EXPECT_OK(ParseKnown({"--app_name=--other", "--app_n", "-5"}));
            }),
            "");
}

TEST_F(KnownFlagsTest, RepeatableFlagsAreCheckedAsAWhole) {
  Define<Strings>("app_pair", {"x", "y"},
                  {.check =
                       [](const Strings& items) {
                         return items.size() == 2
                                    ? absl::OkStatus()
                                    : absl::InvalidArgumentError("not two");
                       },
                   .aliases = {"app_two"},
                   .repeatable = true});
  Define<knobs::Map<int>>("app_map", {}, {.repeatable = true});
  ASSERT_OK(ParseKnown({"--app_pair=a", "--app_map=b=2",
                        "--app_pair=", "--app_two=a", "--app_map=a=1"}));
  EXPECT_EQ(TextOf("app_pair") + " " + TextOf("app_map"), "a,a a=1,b=2");
  EXPECT_ERROR(ParseKnown({"--app_pair=a"}), kInvalidArgument, "not two");
  EXPECT_ERROR(ParseKnown({"--app_map=a=1", "--app_map=a=2"}), kInvalidArgument,
               R"("a" is given twice)");
  EXPECT_ERROR(Registry().Define<int>("app_one", 0, "", {.repeatable = true}),
               kInvalidArgument, "only a list or map");
}

TEST_F(KnownFlagsTest, OtherListsWarnOnlyIfItemsAreLost) {
  Define<std::vector<int>>("ch_mult", {});
  const auto warnings = [](const Strings& line) {
    return StderrOf([&] { EXPECT_OK(ParseKnown(line)); });
  };
  EXPECT_THAT(warnings({"--ch_mult=1", "--ch_mult=2", "--ch_mult=2"}),
              HasSubstr("[1] is lost"));
  EXPECT_EQ(TextOf("ch_mult"), "2");
  EXPECT_EQ(warnings({"--ch_mult=1", "--ch_mult=1,2"}), "");
}

TEST_F(KnownFlagsTest, BuiltInFlagsRankAndPrintWithoutExiting) {
  ASSERT_OK(Registry().DefinePreset("fast", {.values = {{"app_n", "1"}}}));
  const std::string file = Write("a.json", R"({"app_n": 2})");
  const std::string out = StdoutOf([&] {
    EXPECT_OK(ParseKnown({"--knobs_explain=app_n", "--app_n=3",
                          "--knobs_file=" + file, "--knobs_preset=fast"}));
  });
  EXPECT_EQ(n.Get(), 3);
  EXPECT_THAT(out,
              HasSubstr("app_n = 3 from flag --app_n\n  hides 2 from file " +
                        file + ", line 1\n  hides 1 from preset fast\n"));
}

}  // namespace
}  // namespace test
