// Flagfiles under ParseCommandLine and ParseKnownFlags.

#include <iostream>

#include "absl/flags/flag.h"
#include "absl/flags/reflection.h"
#include "support.h"

ABSL_FLAG(std::string, ff_plain, "", "A flag that is no option.");
ABSL_FLAG(int, ff_count, 0, "Another.");

namespace test {
namespace {

class FlagfileTest : public KnobsTest {
 protected:
  std::string Flagfile(const std::string& name, const std::string& text) const {
    return "--flagfile=" + Write(name, text);
  }

  static std::string State() {
    return TextOf("app_n") + "|" + TextOf("app_dir") + "|" + TextOf("app_on") +
           "|";
  }

  static Outcome Own(const Strings& arguments) {
    return RunInChild([&] {
      Argv line(arguments);
      knobs::ParseCommandLine(line.argc(), line.argv());
      std::cout << State() << absl::GetFlag(FLAGS_ff_plain) << "|"
                << absl::FindCommandLineFlag("flagfile")->CurrentValue();
    });
  }

  // Both parsers must give this state.
  static void ExpectState(const Strings& arguments, const std::string& state) {
    const Outcome own = Own(arguments);
    EXPECT_EQ(own.out.substr(0, state.size()) + own.err, state);
    const ConfigSaver saver;
    EXPECT_OK(ParseKnown(arguments));
    EXPECT_EQ(State(), state);
  }

  // Both parsers must fail with this in their message.
  static void ExpectRefusal(const Strings& arguments,
                            const std::string& message) {
    const Outcome own = Own(arguments);
    EXPECT_EQ(own.status, 1);
    EXPECT_THAT(own.err, HasSubstr(message));
    EXPECT_THAT(Describe(ParseKnown(arguments)), HasSubstr(message));
    EXPECT_EQ(State(), "4|d|false|");
  }

  Option<int>& n = Define("app_n", 4);
  Option<std::string>& dir = Define<std::string>("app_dir", "d");
  Option<bool>& on = Define("app_on", false);
};

TEST_F(FlagfileTest, GivesTheSameHoweverItIsSaved) {
  for (const char* text :
       {"--app_n=1\n--app_dir=x\n--app_on\n",
        "--app_n=1\r\n--app_dir=x\r\n--app_on\r\n",
        "\xef\xbb\xbf--app_n=1\n--app_dir=x\n--app_on",
        "--app_n=1\r--app_dir=x\r--app_on\r",
        "# c\n\n  -app_n=1 \n\t--app_dir=x\n--app_on \t\n"}) {
    ExpectState({Flagfile("f", text)}, "1|x|true|");
  }
  ExpectState({Flagfile("f", "")}, "4|d|false|");
  EXPECT_THAT(Own({Flagfile("f", "--ff_plain=x \r\n--app-n=2\r\n")}).out,
              HasSubstr("2|d|false|x |"));
}

TEST_F(FlagfileTest, FlagsTakeEffectInOrderThroughNestedFiles) {
  const std::string inner = Write("inner", "--app_n=2\n--app_dir=inner\n");
  const std::string outer =
      Write("outer", "--app_n=1\n--flagfile=" + inner + "\n--app_dir=outer\n");
  ExpectState({"--app_n=9", "--flagfile", outer}, "2|outer|false|");
  ExpectState({"--flagfile=" + outer + "," + inner, "--app_n=9"},
              "9|inner|false|");
  EXPECT_THAT(Own({"--flagfile=" + outer, "--knobs_explain=app_n"}).out,
              HasSubstr("2 from flag --app_n in " + inner + ":1"));
  ASSERT_OK(ParseKnown({"--flagfile=" + outer}));
  EXPECT_EQ(Registry().Explain("app_dir")->winner.origin,
            "--app_dir in " + outer + ":3");
}

TEST_F(FlagfileTest, ErrorsGiveTheFileAndLine) {
  ExpectRefusal({Flagfile("f", "--app_on\r\n\r\n--app_n=x\r\n")},
                "from flag --app_n in " + Path("f") + ":3");
  ExpectRefusal(
      {Flagfile("f", "--app_on\n--app_dir a\n")},
      Path("f") +
          R"(:2: flag "--app_dir" is followed by " "; write --NAME=VALUE)");
  ExpectRefusal({Flagfile("f", "--app_dir\n"), "x"},
                Path("f") + ":1: flag --app_dir is missing its value");
  EXPECT_THAT(Own({Flagfile("f", "\n--ff_count=x\n")}).err,
              HasSubstr(Path("f") + ":2: Illegal value 'x'"));
  EXPECT_THAT(Own({Flagfile("f", "--ff_count\n"), "1"}).err,
              HasSubstr(":1: flag --ff_count is missing"));
}

TEST_F(FlagfileTest, MisspeltLineGetsASuggestion) {
  const std::string flag = Flagfile("f", "#\n--app_dri=x\n");
  EXPECT_THAT(
      Own({flag}).err,
      HasSubstr(
          Path("f") +
          ":2: Unknown command line flag 'app_dri'; did you mean --app_dir?"));
  EXPECT_EQ(Own({flag, "--undefok=app_dri"}).status, 0);
  EXPECT_THAT(
      StderrOf([&] { EXPECT_OK(ParseKnown({flag})); }),
      HasSubstr(
          Path("f") +
          R"(:2: no option has the flag "--app_dri"; did you mean --app_dir?)"));
}

TEST_F(FlagfileTest, CyclesAndFilesPastTheLimitsAreRefused) {
  Flagfile("b", "--app_on\n--flagfile=" + Path("./a"));
  ExpectRefusal({Flagfile("a", "--flagfile=" + Path("b"))},
                Path("b") + ":2: flagfile " + Path("./a") + " includes itself");
  std::string chain = Flagfile("0", "--app_n=1");
  std::string bomb = chain;
  for (int depth = 2; depth <= 32; ++depth) {
    chain = Flagfile("c" + std::to_string(depth), chain);
    bomb = Flagfile("b" + std::to_string(depth),
                    std::string(bomb).append("\n").append(bomb));
  }
  ExpectState({chain}, "1|d|false|");
  ExpectRefusal({Flagfile("deep", chain)}, "deeper than the limit of 32");
  ExpectRefusal({bomb}, "limit of 1000 files");
}

TEST_F(FlagfileTest, SharedLineTakesItsOwnLinesAndReturnsTheFlag) {
  const std::string path = Write(
      "f", "--theirs=1\n--their flag\n--\n--knobs_file=" +
               Write("a.json", R"({"app_n": 2})") + "\nother*\n--theirs=2");
  EXPECT_EQ(
      StderrOf([&] {
        EXPECT_THAT(
            ParseKnown({"--flagfile", path, "--app_on", "--flagfile"}).value(),
            ElementsAre("prog", "--flagfile", path, "--flagfile"));
      }),
      "");
  EXPECT_EQ(State(), "2|d|true|");
}

TEST_F(FlagfileTest, FlagInASectionOfGflagsIsRefused) {
  EXPECT_ERROR(
      ParseKnown({Flagfile(
          "f", "--app_on\nother_tool\n--flagfile=/dev/null\n--app_n=2")}),
      kInvalidArgument, "f:4: --app_n may be for some programs only");
}

TEST_F(FlagfileTest, WhitespaceAtTheEndOfALineIsDropped) {
  const std::string flag = Flagfile("f", "--app_dir= /x \t\n");
  EXPECT_THAT(Own({flag}).out, HasSubstr("| /x|"));
  ASSERT_OK(ParseKnown({flag}));
  EXPECT_EQ(TextOf("app_dir"), " /x");
}

TEST_F(FlagfileTest, CarriageReturnInsideALineIsRefused) {
  for (const char* text : {"#\r--app_on\n", "--app_dir=a\r--app_on\n"}) {
    EXPECT_ERROR(ParseKnown({Flagfile("f", text)}), kInvalidArgument,
                 "f:1: a carriage return");
  }
}

TEST_F(FlagfileTest, UnreadableFileIsOnlyAWarningOnASharedLine) {
  for (const std::string& flag :
       {"--flagfile=" + Path("missing"), "--flagfile=" + Path(""),
        Flagfile("wide", std::string("\xff\xfe-\0", 4))}) {
    EXPECT_THAT(Own({flag}).err,
                HasSubstr("ERROR: cannot read flagfile " + Path("")));
    EXPECT_THAT(StderrOf([&] { EXPECT_OK(ParseKnown({flag})); }),
                HasSubstr("warning: cannot read flagfile"));
  }
}

TEST_F(FlagfileTest, PipeIsReadOnlyByTheLastParser) {
  const Pipe pipe("--app_n=7\n--ff_plain=p\n");
  const std::string flag = "--flagfile=" + pipe.path();
  EXPECT_THAT(StderrOf([&] { EXPECT_OK(ParseKnown({flag})); }),
              HasSubstr("left to the next parser"));
  EXPECT_THAT(Own({flag}).out, HasSubstr("7|d|false|p|"));
}

TEST_F(FlagfileTest, SecondCallWithTheRestTakesOnlyNewLines) {
  Strings rest =
      ParseKnown({Flagfile("f", "--app_n=1\n--late_n=5\n"), "--app_n=9"})
          .value();
  rest.erase(rest.begin());
  const auto& late = Define("late_n", 0);
  for (int call = 0; call < 2; ++call) {
    ASSERT_OK(ParseKnown({"--theirs"}));
    ASSERT_OK(ParseKnown(rest));
    EXPECT_EQ(n.Get(), 9);
    EXPECT_EQ(late.Get(), 5);
  }
  EXPECT_THAT(Own(rest).out, HasSubstr("9|d|false|"));
  ASSERT_OK(n.Reset());
  ASSERT_OK(ParseKnown(rest));
  EXPECT_EQ(n.Get(), 1);
}

TEST_F(FlagfileTest, AbseilsFlagStillListsTheFiles) {
  EXPECT_EQ(Own({Flagfile("f", "--app_n=1\n--ff_plain=x\n")}).out,
            "1|d|false|x|" + Path("f"));
}

TEST_F(FlagfileTest, FromenvMayNameAFlagfile) {
  const ScopedEnv file("FLAGS_flagfile", Write("f", "--app_dir=x\r\n"));
  const ScopedEnv number("FLAGS_app_n", "2");
  EXPECT_THAT(Own({"--fromenv=flagfile", "--tryfromenv=app_n,app_on"}).out,
              HasSubstr("2|x|false|"));
  EXPECT_THAT(Own({"--fromenv=app_n", "--knobs_explain=app_n"}).out,
              HasSubstr("--app_n in FLAGS_app_n"));
  EXPECT_THAT(Own({"--fromenv=app_on"}).err,
              HasSubstr(R"("FLAGS_app_on" is not set)"));
  EXPECT_THAT(Own({"--fromenv=tryfromenv"}).err,
              HasSubstr("cannot name --tryfromenv"));
}

TEST_F(FlagfileTest, ALineThatRunsOnIntoAnotherFlagIsRefused) {
  for (const char* text : {"--app_dir=a --app_on", "--app_dir=a--app_n=3"}) {
    EXPECT_ERROR(ParseKnown({Flagfile("f", text)}), kInvalidArgument,
                 "f:1: flag --app_dir runs on");
  }
  EXPECT_OK(ParseKnown({Flagfile("f", "--app_dir=--app_n=3 --app_on")}));
  EXPECT_OK(ParseKnown({Flagfile("f", "--app_dir=a --other=1 b--app_on")}));
}

}  // namespace
}  // namespace test
