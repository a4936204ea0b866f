// knobs::ParseCommandLine, and a program's own absl::ParseCommandLine.

#include <iostream>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/flags/usage_config.h"
#include "support.h"

ABSL_FLAG(int, programs_own, 0, "A flag of the program's own.");

namespace test {
namespace {

enum class Parser : uint8_t { kKnobs, kAbseil };

class CommandLineTest : public KnobsTest {
 protected:
  // Parses in a child process, which then prints what it has.
  Outcome Run(const Strings& arguments, Parser parser = Parser::kKnobs) {
    return RunInChild([&] {
      Argv line(arguments);
      int heard = 0;
      const auto subscription = arguments == Strings{"--help"}
                                    ? knobs::Subscription()
                                    : n.OnChange([&](int v) { heard = v; });
      std::vector<char*> rest;
      if (parser == Parser::kKnobs) {
        rest = knobs::ParseCommandLine(line.argc(), line.argv());
      } else {
        std::cerr << knobs::RegisterAbslFlags().message();
        rest = absl::ParseCommandLine(line.argc(), line.argv());
        const absl::Status status = Registry().Validate();
        std::cerr << status.message();
        if (!status.ok()) std::exit(1);
      }
      std::cout << "n=" << n.Get() << "," << TextOf("app_n") << "," << heard
                << ","
                << absl::FindCommandLineFlag("app_n")->TryGet<int>().value()
                << " debug=" << debug.Get()
                << " own=" << absl::GetFlag(FLAGS_programs_own) << " rest=";
      for (const char* argument : rest) std::cout << argument << ";";
    });
  }

  Option<int>& n = Define("app_n", 4, {.min = 1});
  Option<int>& threads = Define("app_threads", 5);
  Option<bool>& debug = Define("app_debug", false);
};

class EitherParserTest : public CommandLineTest,
                         public ::testing::WithParamInterface<Parser> {
 protected:
  Outcome Parse(const Strings& arguments) { return Run(arguments, GetParam()); }
};
INSTANTIATE_TEST_SUITE_P(, EitherParserTest,
                         ::testing::Values(Parser::kKnobs, Parser::kAbseil));

TEST_P(EitherParserTest, OnlyAGivenFlagBeatsTheVariable) {
  const ScopedEnv env("APP_N", "8");
  EXPECT_THAT(Parse({}).out, HasSubstr("n=8,8,8,8 "));
  EXPECT_THAT(Parse({"--app_n=4"}).out, HasSubstr("n=4,4,4,4 "));
}

TEST_P(EitherParserTest, WorksBesideTheProgramsFlags) {
  const Outcome outcome = Parse({"--app_debug", "a", "--app_n", "7",
                                 "--programs_own=2", "--", "--app_n=9"});
  EXPECT_EQ(outcome.out, "n=7,7,7,7 debug=1 own=2 rest=prog;a;--app_n=9;");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(Parse({"--app_debug=on", "--noapp_debug"}).out,
              HasSubstr("debug=0"));
}

TEST_P(EitherParserTest, AbseilsOwnFlagsWork) {
  const ScopedEnv env("FLAGS_app_debug", "yes");
  const Outcome outcome =
      Parse({"--flagfile=" + Write("flags", "# note\n--app_n=6\r\n"),
             "--fromenv=app_debug", "--undefok=app_m", "--app_m=1"});
  EXPECT_THAT(outcome.out, HasSubstr("n=6,6,6,6 debug=1"));
  EXPECT_EQ(outcome.err, "");
}

TEST_P(EitherParserTest, AnOptionalBoolIsASwitch) {
  Define<std::optional<bool>>("app_fast", std::nullopt);
  for (const auto& [flag, value] :
       knobs::KeysAndTexts{{"--app_fast", "true"},
                           {"--noapp_fast", "false"},
                           {"--app_fast=null", "null"}}) {
    EXPECT_THAT(
        Parse({"--app_fast", flag, "x", "--knobs_explain=app_fast"}).out,
        HasSubstr("app_fast = " + value + " from flag"));
  }
}

TEST_P(EitherParserTest, AnOptionMayHaveOneOfAbseilsNames) {
  Define("version", 1, {.env = "", .aliases = {"flagfile"}});
  const std::string flags =
      Write("flags", "--knobs_file=" + Write("a.json", R"({"version": 2})"));
  EXPECT_THAT(Parse({"--flagfile=" + flags, "--knobs_explain=version"}).out,
              HasSubstr("version = 2 from file"));
  const Outcome outcome = Parse({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, Not(HasSubstr("n=4")));
  EXPECT_THAT(Run({"--help"}).out, HasSubstr("version (no flag)"));
  EXPECT_EQ(*ParseKnown({"--version=3"}), (Strings{"prog", "--version=3"}));
  ASSERT_OK(Registry().Update("version", 3));
  EXPECT_ERROR(knobs::ChildFlags(), kInvalidArgument,
               "version: a flag cannot carry");
}

TEST_P(EitherParserTest, TheBuiltinFlagsVariablesComeFirst) {
  ASSERT_OK(Registry().SetEnvPolicy({.prefix = "MY_"}));
  const ScopedEnv env("MY_KNOBS_FILE",
                      Write("a.json", R"({"app_n": 2, "app_debug": true})"));
  EXPECT_THAT(Parse({}).out, HasSubstr("n=2,2,2,2 debug=1"));
  EXPECT_THAT(
      Parse({"--knobs_unknown=warn",
             "--knobs_file=" + Write("b.json", R"({"app_n": 3, "x": 1})")})
          .out,
      HasSubstr("n=3,3,3,3 debug=1"));
}

TEST_F(CommandLineTest, ASwitchTakesNoWithADash) {
  Define<std::optional<bool>>("app_fast", true);
  for (const char* flag : {"--no-app-debug", "--no-app_debug"})
    EXPECT_THAT(Run({"--app_debug", flag}).out, HasSubstr("debug=0"));
  EXPECT_THAT(Run({"--app_fast", "None"}).err, HasSubstr("may be its value"));
  EXPECT_THAT(Run({"--no-programs_own"}).err, HasSubstr("is no bool"));
  EXPECT_THAT(Run({"--app_fast=", "--knobs_explain=app_fast"}).out,
              HasSubstr("app_fast = null"));
}

TEST_P(EitherParserTest, BadValuesExitWithTheCause) {
  const Outcome flag = Parse({"--app_n=0"});
  EXPECT_EQ(flag.status, 1);
  EXPECT_THAT(flag.err, HasSubstr("--app_n: expected int32, at least 1"));
  const ScopedEnv env("APP_DEBUG", "flase");
  const Outcome variable = Parse({});
  EXPECT_EQ(variable.status, 1);
  EXPECT_THAT(variable.err, HasSubstr("variable APP_DEBUG"));
  // Validate reports even a bad variable that a flag hides.
  const Outcome hidden = Parse({"--app_debug"});
  EXPECT_EQ(hidden.status, GetParam() == Parser::kKnobs ? 0 : 1);
  EXPECT_THAT(hidden.err, HasSubstr("variable APP_DEBUG"));
}

TEST_P(EitherParserTest, RulesSeeAllOfTheFlags) {
  const auto rule = Registry().AddRule("order", [&](const knobs::Values& v) {
    return v.Get(n) <= v.Get(threads) ? absl::OkStatus()
                                      : absl::InvalidArgumentError("too many");
  });
  EXPECT_EQ(Parse({"--app_n=10", "--app_threads=20"}).status, 0);
  EXPECT_EQ(Parse({"--app_threads=20", "--app_n=10"}).status, 0);
  const Outcome outcome = Parse({"--app_n=30", "--app_threads=20"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("too many"));
}

TEST_P(EitherParserTest, BuiltInFlagsWork) {
  ASSERT_OK(Registry().DefinePreset("fast", {.values = {{"app_n", "1"}}}));
  const std::string file = Write("a.json", R"({"app_n": 2})");
  const Outcome outcome = Parse({"--knobs_explain=app_n", "--app_n=3",
                                 "--knobs_file", file, "--knobs_preset=fast"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              HasSubstr("app_n = 3 from flag --app_n\n  hides 2 from file " +
                        file + ", line 1\n  hides 1 from preset fast\n"));
  EXPECT_EQ(outcome.out.find("rest=") == std::string::npos,
            GetParam() == Parser::kKnobs);
  EXPECT_THAT(Parse({"--knobs_preset=slow"}).err,
              HasSubstr("the presets are fast"));
}

TEST_P(EitherParserTest, RepeatableFlagAddsItemsWithinOneParse) {
  const auto& list =
      Define<std::vector<int>>("app_mult", {9}, {.repeatable = true});
  Define<Strings>("app_hosts", {});
  const Outcome outcome = RunInChild([&] {
    for (const Strings& arguments :
         {Strings{"--app_mult=1", "--app_hosts=a", "--app_mult", "2,2",
                  "--app_hosts=b"},
          Strings{"--app_mult=3"}}) {
      Argv line(arguments);
      if (GetParam() == Parser::kKnobs) {
        knobs::ParseCommandLine(line.argc(), line.argv());
      } else {
        if (list.Get() == std::vector{9})
          knobs::RegisterAbslFlags().IgnoreError();
        absl::ParseCommandLine(line.argc(), line.argv());
        Registry().Validate().IgnoreError();
      }
      std::cout << TextOf("app_mult") << " " << TextOf("app_hosts") << ";";
    }
  });
  EXPECT_EQ(outcome.out, "1,2,2 b;3 b;");
  EXPECT_THAT(outcome.err,
              HasSubstr(R"(gives app_hosts again, so ["a"] is lost)"));
}

TEST_F(CommandLineTest, TakesDashesForTheUnderscoresOfItsOwnFlags) {
  EXPECT_THAT(Run({"--app-n", "7", "--app-debug", "x"}).out,
              HasSubstr("n=7,7,7,7 debug=1 own=0 rest=prog;x;"));
  EXPECT_THAT(Run({"--app-debug", "--noapp-debug"}).out, HasSubstr("debug=0"));
  EXPECT_THAT(Run({"--knobs-explain=app_n"}).out, HasSubstr("app_n = 4"));
  EXPECT_THAT(Run({"--app-n"}).err, HasSubstr("--app-n is missing its value"));
  EXPECT_THAT(Run({"--programs-own=1"}).err,
              HasSubstr("did you mean --programs_own?"));
}

TEST_F(CommandLineTest, ProgramThatNeverValidatesPrintsAsItExits) {
  const Outcome outcome = RunInChild([] {
    Argv line({"--knobs_print=json", "--app_n=3"});
    knobs::RegisterAbslFlags().IgnoreError();
    absl::ParseCommandLine(line.argc(), line.argv());
  });
  EXPECT_THAT(outcome.out, HasSubstr("\"app_n\": 3"));
}

TEST_F(CommandLineTest, HelpListsOptionsAndPresetsDespiteABadVariable) {
  DefineColor("app_color");
  Define<std::string>("app_title", "\x1b[2J");
  ASSERT_OK(Registry().DefinePreset("fast", {.help = "Goes fast."}));
  const ScopedEnv env("APP_N", "x");
  const std::string help = Run({"--help"}).out;
  for (const char* part :
       {"--app_n=INT32 ", "[default: 4; at least 1; variable APP_N]",
        "one of red, green, blue", "\\x1b[2J", "--knobs_file",
        "fast: Goes fast."}) {
    EXPECT_THAT(help, HasSubstr(part));
  }
  EXPECT_THAT(help, Not(HasSubstr("--programs_own")));
}

TEST_F(CommandLineTest, ProgramsUsageConfigIsKept) {
  const auto run = [](const std::string& flag) {
    return RunInChild([&] {
             absl::FlagsUsageConfig config;
             config.version_string = [] { return "v7"; };
             config.contains_help_flags = [](absl::string_view file) {
               return file.find("command_line_test") != absl::string_view::npos;
             };
             absl::SetFlagsUsageConfig(config);
             Argv line({flag});
             knobs::ParseCommandLine(line.argc(), line.argv());
           })
        .out;
  };
  EXPECT_EQ(run("--version"), "v7");
  EXPECT_THAT(run("--help"), ::testing::AllOf(HasSubstr("--programs_own"),
                                              HasSubstr("--app_n")));
}

TEST_F(CommandLineTest, MistakesArePointedOut) {
  const Outcome typo = Run({"--app_thraeds=8"});
  EXPECT_EQ(typo.status, 1);
  EXPECT_THAT(typo.err, HasSubstr("did you mean --app_threads?"));
  const Outcome word = Run({"--app_debug", "false"});
  EXPECT_EQ(word.status, 1);
  EXPECT_THAT(word.err, HasSubstr("write --app_debug=VALUE"));
  EXPECT_THAT(Run({"--app_debug", "--", "false"}).out, HasSubstr("debug=1"));
  for (const char* flag :
       {"\u2014app_n=2", "-\u2014app_n=2", "--app\u2014n=2"}) {
    const Outcome dash = Run({flag});
    EXPECT_EQ(dash.status, 1);
    EXPECT_THAT(dash.err, HasSubstr("\\xe2\\x80\\x94"));
    EXPECT_THAT(dash.err, HasSubstr("did you mean --app_n?"));
  }
}

TEST_F(CommandLineTest, OnlyCheckArgsChecksOptions) {
  EXPECT_EQ(Run({"--only_check_args", "--app_n=0"}).status, 1);
  const Outcome good = Run({"--only_check_args", "--app_n=1"});
  EXPECT_EQ(good.status, 0);
  EXPECT_EQ(good.out, "");
  EXPECT_EQ(
      Run({"--flagfile=" + Write("flags", "--only_check_args"), "--app_n=0"})
          .status,
      1);
}

TEST_F(CommandLineTest, VersionFailsOnABadFlagButNotOnABadVariable) {
  EXPECT_EQ(Run({"--version", "--app_n=0"}).status, 1);
  const ScopedEnv env("APP_THREADS", "x");
  const Outcome outcome = Run({"--version", "--app_n=1"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, Not(HasSubstr("rest=")));
}

}  // namespace
}  // namespace test
