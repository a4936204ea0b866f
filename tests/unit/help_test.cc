// The help page, and the parts of a spec that are only for people.

#include "absl/flags/parse.h"
#include "absl/strings/str_split.h"
#include "support.h"

namespace test {
namespace {

class HelpTest : public KnobsTest {
 protected:
  static std::string Help(const std::string& flag) {
    const Outcome outcome = RunInChild([&] {
      Argv line({flag});
      knobs::ParseCommandLine(line.argc(), line.argv());
    });
    return outcome.out + outcome.err;
  }
  static std::string Print(const std::string& format) {
    return StdoutOf(
        [&] { EXPECT_OK(ParseKnown({"--knobs_print=" + format})); });
  }

  Option<int>& port = Define("h_port", 80, {.min = 1, .group = "Network"});
  Option<bool>& cache =
      Define("h_cache", true,
             {.env = "", .group = "Storage", .tags = {"experimental"}});
  Option<int>& inner = Define("h_inner", 0, {.hidden = true});
  Option<Strings>& hosts = Define<Strings>(
      "h_hosts", {},
      {.aliases = {"h_old"}, .repeatable = true, .group = "Network"});
};

TEST_F(HelpTest, IsGroupedInTwoColumns) {
  ASSERT_OK(port.SetDefault(8080));
  const std::string lists = R"(Network:
  --h_hosts=STRING,...        Help.
                              [default: []; repeatable; variable H_HOSTS;
                              old name --h_old]
  --h_port=INT32              Help. [default: 8080; at least 1; variable H_PORT]

Storage:
  --h_cache, --noh_cache      Help. [default: true; experimental]

Configuration:
  --knobs_check )";
  EXPECT_THAT(Help("--help"), HasSubstr("\n\n" + lists));
  EXPECT_THAT(Print("help"), HasSubstr(lists));
}

TEST_F(HelpTest, FitsEightyColumns) {
  std::string words;
  for (int i = 0; i < 60; ++i) words += "word ";
  ASSERT_OK(Registry().Define<std::string>(
      "h_with_a_name_that_is_wider_than_the_column", words, words));
  for (const absl::string_view line :
       absl::StrSplit(Help("--help=h_with"), '\n'))
    EXPECT_LE(line.size(), 80U) << line;
}

TEST_F(HelpTest, WordPicksFlagsByGroupOrTag) {
  EXPECT_THAT(Help("--help=Network"), HasSubstr("--h_port"));
  const std::string tagged = Help("--help=experimental");
  EXPECT_THAT(tagged, HasSubstr("--h_cache"));
  EXPECT_THAT(tagged, Not(HasSubstr("--h_port")));
  EXPECT_THAT(Help("--help=zebra"), HasSubstr("No flags matched."));
}

TEST_F(HelpTest, HiddenOptionWorksButIsNeverOffered) {
  const ScopedEnv env("H_INNR", "1");
  const Outcome abseils = RunInChild([] {
    knobs::RegisterAbslFlags().IgnoreError();
    Argv line({"--help=h_"});
    absl::ParseCommandLine(line.argc(), line.argv());
  });
  EXPECT_THAT(abseils.out, HasSubstr("--h_port"));
  EXPECT_THAT(abseils.out + Help("--help") + Help("--help=h_") +
                  Help("--h_innr=1") + Print("bash") + TextOf("h_innr") +
                  StderrOf([] {
                    EXPECT_OK(ParseKnown({"--h_innr=1", "--h_inner=2"}));
                  }),
              Not(HasPattern("h_inner|H_INNER")));
  EXPECT_EQ(inner.Get(), 2);
  EXPECT_THAT(Help("--helpfull"), HasSubstr("--h_inner"));
}

TEST_F(HelpTest, ListAndMarkdownHaveGroupsAndTags) {
  EXPECT_EQ(InfoOf("h_cache").group, "Storage");
  EXPECT_EQ(InfoOf("h_cache").tags, Strings{"experimental"});
  EXPECT_TRUE(InfoOf("h_hosts").repeatable && InfoOf("h_inner").hidden);
  const std::string markdown = Print("markdown");
  EXPECT_THAT(markdown, HasSubstr("|\n\n## Storage\n\n| Option |"));
  EXPECT_THAT(markdown, HasSubstr("Help. Tags: experimental. |"));
}

TEST_F(HelpTest, SetDefaultIsTheLowestSourceAndIsShownAsTheDefault) {
  EXPECT_ERROR(port.SetDefault(0), kInvalidArgument, "at least 1");
  ASSERT_OK(Registry().DefinePreset("p", {.values = {{"h_port", "1"}}}));
  {
    const ConfigSaver saver;
    ASSERT_OK(Registry().ApplyPreset("p"));
    ASSERT_OK(port.SetDefault(8080));
    EXPECT_EQ(port.Get(), 1);
    EXPECT_THAT(knobs::DumpText(), HasSubstr("(default 8080)"));
    EXPECT_EQ(InfoOf("h_port").default_value, "8080");
  }
  EXPECT_EQ(port.Get(), 80);
  ASSERT_OK(port.SetDefault(8080));
  ASSERT_OK(port.Reset());
  EXPECT_EQ(port.Get(), 8080);
  EXPECT_THAT(Registry().Explain("h_port")->ToString(),
              HasSubstr("8080 from default at " __FILE__));
}

}  // namespace
}  // namespace test
