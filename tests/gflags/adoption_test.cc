// A program's gflags as options.

#include <iostream>

#include "server.h"

DEFINE_int32(port, 80, "The port.");
DEFINE_int32(level, 0, "How much to log.");
DEFINE_bool(trace, false, "Trace requests.");
DEFINE_double(rate, 0.5, "A fraction.");
DEFINE_string(host, "localhost", "The host.");
DEFINE_string(password, "", "The password.");

static bool Note(const char* /*name*/, int32_t value) {
  if (test::on_validate != nullptr) test::on_validate();
  test::Validated().push_back(value);
  return value >= 0;
}
DEFINE_validator(port, &Note);
DEFINE_validator(level, &Note);

namespace test {

std::vector<int32_t>& Validated() {
  static auto* const values = new std::vector<int32_t>;
  return *values;
}

namespace {

using ::testing::Contains;
using ::testing::StartsWith;

TEST_F(GflagsTest, FlagTakesEachSourceInRank) {
  const ScopedEnv port("APP_PORT", "82");
  const ScopedEnv host("APP_host", "from variable");
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse(
        {"--port=83", FileFlag(R"({"port": 81, "host": "x", "rate": 0.1})")},
        parser));
    EXPECT_EQ(FLAGS_port, 83);
    EXPECT_EQ(FLAGS_host, "from variable");
    EXPECT_EQ(FLAGS_rate, 0.1);
    EXPECT_THAT(Why("port"), StartsWith("port = 83 from flag --port\n"
                                        "  hides 82 from variable APP_PORT\n"
                                        "  hides 81 from file "));
    EXPECT_FALSE(Page("rate").is_default);
    EXPECT_TRUE(Page("trace").is_default);
    EXPECT_TRUE(Page("level").is_default);
  });
}

TEST_F(GflagsTest, FlagThatRepeatsItsDefaultStillHidesAFile) {
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag(R"({"port": 81, "trace": true, "rate": 0.5})"),
                     "--port=80", "--notrace"},
                    parser));
    EXPECT_EQ(FLAGS_port, 80);
    EXPECT_FALSE(FLAGS_trace);
    EXPECT_FALSE(Page("rate").is_default);
  });
}

TEST_F(GflagsTest, FlagThatRepeatsItsDefaultHidesALaterFile) {
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag("{}"), "--rate=0.5"}, parser));
    for (int round = 0; round < 2; ++round) {
      ASSERT_OK(Reload(R"({"rate": 0.25, "trace": true})"));
      EXPECT_EQ(FLAGS_rate, 0.5);
      EXPECT_TRUE(FLAGS_trace);
      ASSERT_OK(Reload("{}"));
      EXPECT_FALSE(FLAGS_trace);
    }
    EXPECT_THAT(Why("rate"), StartsWith("rate = 0.5 from flag --rate"));
    EXPECT_THAT(Why("trace"), StartsWith("trace = false from default"));
  });
}

TEST_F(GflagsTest, ValidatorNeverSeesAHiddenValue) {
  const ScopedEnv port("APP_PORT", "-82");
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(
        Parse({FileFlag(R"({"port": 81})"), "--port=83", "--level=1"}, parser));
    ASSERT_OK(Reload(R"({"port": 84, "level": 85})"));
    EXPECT_THAT(Validated(), Contains(83));
    EXPECT_THAT(Validated(), ::testing::Each(::testing::AnyOf(83, 1)));
  });
}

TEST_F(GflagsTest, RefusalAtStartUpNamesTheSourceAndChangesNothing) {
  for (const Parser parser : {Parser::kGflags, Parser::kKnownFlags}) {
    for (const char* json : {R"({"host": "x", "level": 1, "port": -1})",
                             R"({"host": "x", "level": -1, "port": 1})"}) {
      ExpectInChild([&] {
        ASSERT_OK(Adopt());
        EXPECT_ERROR(Parse({FileFlag(json)}, parser), kInvalidArgument, "-1",
                     "a.json", "validator");
        EXPECT_EQ(FLAGS_host, "localhost");
        EXPECT_EQ(FLAGS_port, 80);
        EXPECT_EQ(FLAGS_level, 0);
        for (const char* name : {"host", "port", "level"})
          EXPECT_TRUE(Page(name).is_default) << name;
        EXPECT_EQ(TextOf("host"), "localhost");
      });
    }
  }
}

TEST_F(GflagsTest, RefusedReloadChangesNeitherKind) {
  ExpectInChild([&] {
    const Option<int>& threads = Define("threads", 1);
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag(R"({"level": 1})")}));
    EXPECT_ERROR(Reload(R"({"level": -1, "rate": 0.1, "threads": 2})"),
                 kInvalidArgument, "level", "a.json", "validator");
    EXPECT_EQ(FLAGS_level, 1);
    EXPECT_EQ(FLAGS_rate, 0.5);
    EXPECT_EQ(threads.Get(), 1);
    ASSERT_OK(Reload(R"({"rate": 0.1, "threads": 2})"));
    EXPECT_EQ(FLAGS_level, 0);
    EXPECT_EQ(FLAGS_rate, 0.1);
    EXPECT_EQ(threads.Get(), 2);
  });
}

TEST_F(GflagsTest, RefusedReloadKeepsWhatOthersWroteMeanwhile) {
  for (const char* json :
       {R"({"level": 1, "port": -1})", R"({"level": -1, "port": 1})"}) {
    ExpectInChild([&] {
      ASSERT_OK(knobs::AdoptGflags({.reloadable = {"*"}}));
      ASSERT_OK(Parse({FileFlag("{}")}));
      on_validate = [] { FLAGS_host = "theirs"; };
      EXPECT_ERROR(Reload(json), kInvalidArgument, "validator");
      EXPECT_EQ(FLAGS_host, "theirs");
      EXPECT_EQ(FLAGS_port, 80);
      EXPECT_EQ(FLAGS_level, 0);
      ASSERT_OK(Reload(R"({"level": 2, "port": 2})"));
      EXPECT_EQ(FLAGS_port + FLAGS_level, 4);
    });
  }
}

TEST_F(GflagsTest, ValidatorSeesTheOtherFlagsOfStartUp) {
  UnderEachParser([&](Parser parser) {
    static std::string seen;
    ASSERT_OK(Adopt());
    on_validate = [] { seen = FLAGS_host; };
    ASSERT_OK(Parse({FileFlag(R"({"port": 1, "host": "a"})")}, parser));
    EXPECT_EQ(seen, "a");
  });
}

TEST_F(GflagsTest, FlagSetToItsDefaultBeforeAdoptionHidesAFile) {
  ExpectInChild([&] {
    ASSERT_TRUE(SetOnPage("port", "80"));
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag(R"({"port": 81})")}));
    EXPECT_EQ(FLAGS_port, 80);
  });
}

TEST_F(GflagsTest, KnobsParserKeepsTheProgramsNameUsageAndVersion) {
  const auto output_of = [](const char* flag) {
    return RunInChild([&] {
             gflags::SetUsageMessage("serves files");
             gflags::SetVersionString("1.2.3");
             Adopt().IgnoreError();
             Parse({flag}, Parser::kKnobs).IgnoreError();
             std::cout << gflags::GetArgv();
           })
        .out;
  };
  EXPECT_THAT(output_of("--help"), StartsWith("prog: serves files\n"));
  EXPECT_EQ(output_of("--version"), "prog version 1.2.3\n");
  EXPECT_EQ(output_of("--trace"), "prog --trace");
}

TEST_F(GflagsTest, BrokenRuleRunsNoValidator) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({}));
    const knobs::AnyOption level = *Registry().Find("level");
    const auto rule = Registry().AddRule("quiet", [&](const knobs::Values& v) {
      return v.Get(level).As<int>() == 0 ? absl::OkStatus()
                                         : absl::InvalidArgumentError("loud");
    });
    EXPECT_ERROR(Registry().Update("level", 7), kInvalidArgument, "loud");
    EXPECT_THAT(Validated(), Not(Contains(7)));
  });
}

TEST_F(GflagsTest, OnlyReloadableFlagsChangeAfterStartUp) {
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag(R"({"host": "a", "port": 81})")}, parser));
    const char* const characters = FLAGS_host.data();
    const auto outcome =
        Reload(R"({"host": "a much longer name than fits in a string",
                   "port": 82, "trace": true})");
    ASSERT_OK(outcome);
    EXPECT_THAT(Changes(*outcome), ElementsAre("trace: false -> true"));
    EXPECT_THAT(outcome->needs_restart, ElementsAre("host", "port"));
    EXPECT_TRUE(FLAGS_trace);
    EXPECT_EQ(FLAGS_port, 81);
    EXPECT_ERROR(Registry().Update("host", "b"), kFailedPrecondition, "host");
    EXPECT_EQ(FLAGS_host, "a");
    EXPECT_EQ(FLAGS_host.data(), characters);
  });
}

TEST_F(GflagsTest, StringIsNeverReloadable) {
  ExpectInChild([&] {
    EXPECT_ERROR(knobs::AdoptGflags({.reloadable = {"host"}}), kInvalidArgument,
                 "host", "no lock");
    EXPECT_ERROR(knobs::AdoptGflags({.reloadable = {"prot"}}), kNotFound,
                 "did you mean port");
    EXPECT_ERROR(Registry().Find("port"), kNotFound);
    ASSERT_OK(knobs::AdoptGflags({.reloadable = {"*"}, .except = {"rate"}}));
    EXPECT_ERROR(Registry().Find("rate"), kNotFound);
    EXPECT_ERROR(Registry().SetSpec<std::string>(
                     "host", {.mutability = Mutability::kProcess}),
                 kInvalidArgument, "no lock");
    ASSERT_OK(Parse({"--rate=0.25", FileFlag("{}")}));
    EXPECT_EQ(FLAGS_rate, 0.25);
    ASSERT_OK(Reload(R"({"host": "a", "port": 81})"));
    EXPECT_EQ(FLAGS_port, 81);
    EXPECT_EQ(FLAGS_host, "localhost");
  });
}

TEST_F(GflagsTest, WritesByTheProgramCountAsCode) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag(R"({"level": 1})"), "--port=81"}));
    FLAGS_level = 2;
    ASSERT_TRUE(SetOnPage("port", "82"));
    EXPECT_THAT(
        Why("level"),
        StartsWith(
            "level = 2 from code at SetCommandLineOption or an assignment\n"
            "  hides 1 from file"));
    EXPECT_THAT(
        Why("port"),
        StartsWith(
            "port = 82 from code at SetCommandLineOption or an assignment\n"
            "  hides 81 from flag"));
    ASSERT_OK(Reload(R"({"level": 3})"));
    EXPECT_EQ(FLAGS_level, 2);
    ASSERT_OK(Registry().Reset("level"));
    EXPECT_EQ(FLAGS_level, 3);
  });
}

// Programs commonly change a library's default in this way.
TEST_F(GflagsTest, NewDefaultRanksBelowFiles) {
  UnderEachParser([&](Parser parser) {
    gflags::SetCommandLineOptionWithMode("port", "1",
                                         gflags::SET_FLAGS_DEFAULT);
    ASSERT_OK(Adopt());
    for (const char* name : {"level", "rate"})
      gflags::SetCommandLineOptionWithMode(name, "1",
                                           gflags::SET_FLAGS_DEFAULT);
    ASSERT_OK(Parse({FileFlag(R"({"port": 2, "level": 2})")}, parser));
    EXPECT_EQ(FLAGS_port, 2);
    EXPECT_EQ(FLAGS_level, 2);
    EXPECT_EQ(FLAGS_rate, 1);
    EXPECT_TRUE(Page("rate").is_default);
  });
}

// So do they with `FLAGS_x = 1` before parsing.
TEST_F(GflagsTest, WriteBeforeParsingYieldsToTheCommandLine) {
  UnderEachParser([&](Parser parser) {
    FLAGS_port = 1;
    FLAGS_host = "a";
    ASSERT_OK(Adopt());
    FLAGS_level = 1;
    FLAGS_rate = 1;
    ASSERT_OK(Parse({"--port=2", "--level=2"}, parser));
    EXPECT_EQ(FLAGS_port, 2);
    EXPECT_EQ(FLAGS_level, 2);
    EXPECT_EQ(FLAGS_host, "a");
    EXPECT_EQ(FLAGS_rate, 1);
  });
}

TEST_F(GflagsTest, SpecLimitsEverySource) {
  const auto start = [&](const Strings& arguments) {
    EXPECT_OK(Adopt());
    EXPECT_OK(Registry().SetSpec<int32_t>("port", {.min = 1, .max = 99}));
    return Parse(arguments);
  };
  ExpectInChild([&] {
    EXPECT_ERROR(start({"--port=100"}), kInvalidArgument, "--port",
                 "at most 99");
  });
  ExpectInChild([&] {
    EXPECT_ERROR(start({FileFlag(R"({"port": 0})")}), kInvalidArgument,
                 "a.json", "at least 1");
    EXPECT_EQ(FLAGS_port, 80);
  });
}

TEST_F(GflagsTest, SecretReachesItsFlagAndNoDump) {
  const ScopedEnv password("APP_password", "hunter2");
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({}, parser));
    EXPECT_EQ(FLAGS_password, "hunter2");
    EXPECT_THAT(knobs::DumpText() + *knobs::DumpJson() + Why("password"),
                Not(HasSubstr("hunter2")));
  });
}

TEST_F(GflagsTest, SaverRestoresFlags) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({"--level=1"}));
    {
      const ConfigSaver saver;
      ASSERT_OK(Registry().Update("level", 2));
      FLAGS_rate = 0.1;
      EXPECT_EQ(FLAGS_level, 2);
    }
    EXPECT_EQ(FLAGS_level, 1);
    EXPECT_EQ(FLAGS_rate, 0.5);
    {
      const gflags::FlagSaver saver;
      FLAGS_level = 3;
      EXPECT_EQ(TextOf("level"), "3");
    }
    EXPECT_THAT(Why("level"), StartsWith("level = 1 from flag --level"));
  });
}

TEST_F(GflagsTest, CheckExitsUnderEachParser) {
  for (const Parser parser :
       {Parser::kGflags, Parser::kKnobs, Parser::kKnownFlags}) {
    const auto check = [&](const char* json) {
      return RunInChild([&] {
        Adopt().IgnoreError();
        Parse({"--knobs_check", FileFlag(json)}, parser).IgnoreError();
        std::_Exit(7);
      });
    };
    EXPECT_EQ(check(R"({"port": 1})").status, 0);
    const Outcome bad = check(R"({"port": -1})");
    EXPECT_EQ(bad.status, 1);
    EXPECT_THAT(bad.err, HasSubstr("validator"));
    EXPECT_EQ(check(R"({"prot": 1})").status, 1);
  }
}

}  // namespace
}  // namespace test
