// AdoptAbslFlags.

#include <iostream>
#include <optional>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "support.h"

namespace test {
namespace {

std::atomic<int> updates = 0;
std::atomic<int> parses = 0;

// Its text drops `note`.
struct Level {
  int number = 0;
  std::string note{};
};
bool AbslParseFlag(absl::string_view text, Level* level, std::string* error) {
  ++parses;
  *error = "write low or high";
  *level = {text == "low" || text == "1"       ? 1
            : text == "high" || text == "HIGH" ? 2
                                               : 0};
  return level->number != 0 || text.empty();
}
// Its text is rounded down to tens.
struct Rounded {
  int number = 0;
};
bool AbslParseFlag(absl::string_view text, Rounded* out, std::string* error) {
  return absl::ParseFlag(text, &out->number, error);
}
std::string AbslUnparseFlag(const Rounded& rounded) {
  return std::to_string(rounded.number / 10 * 10);
}

std::string AbslUnparseFlag(const Level& level) {
  return level.number == 0 ? "" : level.number == 1 ? "low" : "high";
}

}  // namespace
}  // namespace test

ABSL_FLAG(int, retries, 3, "Tries after the first.").OnUpdate([] {
  ++test::updates;
});
ABSL_FLAG(bool, ad_on, false, "");
ABSL_FLAG(int, ad_v, 0, "");
ABSL_FLAG(int, ad_V, 0, "");
ABSL_FLAG(double, ad_rate, 0.5, "");
ABSL_FLAG(std::string, ad_token, "", "");
ABSL_FLAG(test::Strings, ad_hosts, {"a,b"}, "");
ABSL_FLAG(std::optional<std::string>, ad_note, std::nullopt, "");
ABSL_FLAG(absl::Duration, ad_wait, absl::Seconds(1), "");
ABSL_FLAG(test::Level, ad_level, (test::Level{0, "default"}), "").OnUpdate([] {
  ++test::updates;
});
ABSL_FLAG(test::Rounded, ad_size, {}, "");
ABSL_RETIRED_FLAG(int, ad_retired, 0, "");

namespace test {
namespace {

class AdoptionTest : public KnobsTest {
 protected:
  static absl::Status Adopt() {
    return knobs::AdoptAbslFlags(
        {.env_prefix = "APP_", .secrets = {"ad_token"}});
  }
  static int Retries() { return absl::GetFlag(FLAGS_retries); }
  static std::string Why(const char* name) {
    return Registry().Explain(name)->ToString();
  }
  absl::Status Load(const std::string& json) const {
    return knobs::LoadFile(Write("a.json", json));
  }

  static Outcome Run(const Strings& arguments) {
    return RunInChild([&] {
      std::cerr << Adopt().message();
      Argv line(arguments);
      knobs::ParseCommandLine(line.argc(), line.argv());
      std::cout << Retries() << " " << absl::GetFlag(FLAGS_ad_on) << " "
                << absl::GetFlag(FLAGS_ad_hosts).back() << "|";
    });
  }
};

TEST_F(AdoptionTest, FlagTakesEachSourceInRankUnderEveryParser) {
  const std::string file = Write("a.json", R"({"retries": 5})");
  const ScopedEnv env("APP_RETRIES", "7");
  for (int parser = 0; parser < 3; ++parser) {
    ExpectInChild([&] {
      ASSERT_OK(Adopt());
      EXPECT_EQ(Retries(), 7);
      Argv line({"--retries=3", "--knobs_file=" + file});
      if (parser == 0) knobs::ParseCommandLine(line.argc(), line.argv());
      if (parser == 1) {
        ASSERT_OK(knobs::ParseKnownFlags(line.argc(), line.argv()));
      } else if (parser == 2) {
        ASSERT_OK(knobs::RegisterAbslFlags());
        absl::ParseCommandLine(line.argc(), line.argv());
      }
      EXPECT_EQ(Retries(), 3);
      EXPECT_THAT(Why("retries"),
                  HasSubstr("retries = 3 from flag --retries\n  hides 7 from "
                            "variable APP_RETRIES\n  hides 5 from file " +
                            file + ", line 1\n  hides 3 from default at "));
      ASSERT_OK(Registry().Reset("retries"));
      EXPECT_EQ(Retries(), 7);
      const ScopedEnv unset("APP_RETRIES", std::nullopt);
      EXPECT_EQ(Retries(), 5);
    });
  }
}

TEST_F(AdoptionTest, NothingChangesUntilFlagsAreAdopted) {
  const ScopedEnv env("RETRIES", "7");
  EXPECT_ERROR(Load(R"({"retries": 5})"), kNotFound, "retries");
  EXPECT_THAT(ParseKnown({"--retries=1"}).value(),
              ElementsAre("prog", "--retries=1"));
  updates = 0;
  ASSERT_OK(knobs::AdoptAbslFlags());
  ASSERT_OK(knobs::AdoptAbslFlags({.env_prefix = "LATER_"}));
  EXPECT_EQ(Retries(), 3);
  EXPECT_EQ(updates, 0);
  EXPECT_EQ(InfoOf("retries").env, "");
  for (const char* name : {"flagfile", "undefok", "ad_retired"})
    EXPECT_ERROR(Registry().ReadText(name), kNotFound, name);
}

TEST_F(AdoptionTest, FileWithOneBadValueChangesNoFlag) {
  ASSERT_OK(Adopt());
  updates = 0;
  const std::string good = R"({"retries": 5, "ad_token": "t", )";
  EXPECT_ERROR(Load(good + R"("ad_level": "loud"})"), kInvalidArgument,
               "ad_level", "write low or high");
  for (const char* bad :
       {R"("ad_on": 2})", R"("ad_rate": "x"})", R"("ad_wait": 5})",
        R"("ad_hosts": [1]})", R"("ad_level": null})"}) {
    EXPECT_ERROR(Load(good + bad), kInvalidArgument, "bad value");
  }
  EXPECT_EQ(updates, 0);
  EXPECT_EQ(Retries(), 3);
  ASSERT_OK(Load(good + R"("ad_level": 1})"));
  ASSERT_OK(Load(good + R"("ad_level": 1})"));
  EXPECT_EQ(updates, 2);
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_level).number, 1);
  StderrOf([&] { EXPECT_OK(Load("{}")); });
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_level).note, "default");
  EXPECT_EQ(Retries(), 3);
}

TEST_F(AdoptionTest, DumpLoadsBackExactly) {
  ASSERT_OK(Adopt());
  std::string dump;
  {
    const ConfigSaver saver;
    absl::SetFlag(&FLAGS_ad_hosts, {"x,y", " z"});
    absl::SetFlag(&FLAGS_ad_note, "");
    absl::SetFlag(&FLAGS_ad_token, "hunter");
    ASSERT_OK(ParseKnown({"--ad_level=HIGH", "--ad_V=2"}));
    dump = knobs::DumpJson().value();
  }
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_hosts), Strings{"a,b"});
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_token), "");
  EXPECT_THAT(dump, HasSubstr(R"("retries": 3)"));
  EXPECT_THAT(dump, Not(HasSubstr("hunter")));
  ASSERT_OK(Load(dump));
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_hosts), (Strings{"x,y", " z"}));
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_note), "");
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_level).number, 2);
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_V) - absl::GetFlag(FLAGS_ad_v), 2);
}

TEST_F(AdoptionTest, SetFlagCountsAsCode) {
  ASSERT_OK(Adopt());
  ASSERT_OK(Load(R"({"retries": 5})"));
  absl::SetFlag(&FLAGS_retries, 9);
  ASSERT_OK(Load("{}"));
  EXPECT_EQ(Retries(), 9);
  EXPECT_THAT(Why("retries"), HasSubstr("9 from code at absl::SetFlag"));
  absl::SetFlag(&FLAGS_retries, 10);
  EXPECT_EQ(Registry().Read<int>("retries").value(), 10);
  absl::SetFlag(&FLAGS_retries, 11);
  ASSERT_OK(Registry().UpdateFromText("retries", "10"));
  EXPECT_EQ(Retries(), 10);
  ASSERT_OK(Registry().DefinePreset("p", {.values = {{"retries", "1"}}}));
  ASSERT_OK(Registry().ApplyPreset("p"));
  ASSERT_OK(Registry().Reset("retries"));
  EXPECT_EQ(Retries(), 1);
}

TEST_F(AdoptionTest, SaversRestoreFlagsAndTheLeakCheckSeesThem) {
  {
    const ConfigSaver saver;
    const ScopedEnv env("APP_RETRIES", "7");
    ASSERT_OK(Adopt());
    absl::SetFlag(&FLAGS_ad_level, {2, "mine"});
    {
      const ConfigSaver inner;
      ASSERT_OK(Registry().UpdateFromText("ad_level", "low"));
    }
    EXPECT_EQ(absl::GetFlag(FLAGS_ad_level).note, "mine");

    const auto find_leaks = knobs::internal::WatchForLeaks();
    {
      const absl::FlagSaver theirs;
      ASSERT_OK(Registry().UpdateFromText("ad_rate", "2"));
    }
    absl::SetFlag(&FLAGS_retries, 9);
    EXPECT_THAT(find_leaks(),
                ElementsAre(HasSubstr("left retries changed, and now 9")));
    EXPECT_EQ(Retries(), 7);
  }
  EXPECT_EQ(Retries(), 3);
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_level).note, "default");
  EXPECT_ERROR(Registry().ReadText("retries"), kNotFound, "retries");
}

TEST_F(AdoptionTest, RefusalsAdoptNothing) {
  EXPECT_ERROR(knobs::AdoptAbslFlags({.secrets = {"ad_tokn"}}), kNotFound,
               "did you mean ad_token?");
  EXPECT_ERROR(knobs::AdoptAbslFlags({.env_prefix = "A="}), kInvalidArgument,
               "cannot name a variable");
  EXPECT_ERROR(Registry().ReadText("retries"), kNotFound, "retries");
  ASSERT_OK(Adopt());
  EXPECT_ERROR(knobs::AdoptAbslFlags({.secrets = {"retries"}}),
               kFailedPrecondition, "not as a secret");
  EXPECT_ERROR(Context().WithText("retries", "1"), kFailedPrecondition,
               "it is an adopted flag");
  EXPECT_ERROR(Registry().Define<int>("retries", 0, ""), kAlreadyExists,
               "adoption_test.cc");
}

TEST_F(AdoptionTest, CommandLineMeansWhatItDid) {
  EXPECT_EQ(Run({"--ad_hosts=a, b", "--ad_rate=1e999", "--retries", "0x10",
                 "--ad_retired=1"})
                .out,
            "16 0  b|");
  EXPECT_EQ(Run({"--ad-on=on", "--retries=1e3", "--ad_hosts=[]"}).out,
            "1000 1 []|");
  EXPECT_EQ(Run({"--ad_hosts", "--ad_on"}).out, "3 0 --ad_on|");
  EXPECT_THAT(Run({"--retries=x"}).err,
              HasSubstr(R"(retries: bad value "x" from flag --retries)"));
  EXPECT_THAT(Run({"--flagfile=" + Write("f", "\n--ad_level=loud")}).err,
              HasSubstr("f:2: write low or high"));
  ExpectInChild([] {
    ASSERT_OK(Adopt());
    Argv none({});
    Argv line({"--ad_level=low", "--ad_level=high"});
    parses = 0;
    knobs::ParseCommandLine(none.argc(), none.argv());
    // A debug Abseil parses the default.
    const int baseline = parses.exchange(0);
    updates = 0;
    knobs::ParseCommandLine(line.argc(), line.argv());
    EXPECT_EQ(parses - baseline, 2);
    EXPECT_EQ(updates, 2);
  });
}

TEST_F(AdoptionTest, NextParserKeepsTheOrderOfFlagsAndFlagfiles) {
  const std::string file = "--flagfile=" + Write("f", "--retries=5\n");
  for (const auto& [line, expected] :
       {std::pair(Strings{file, "--retries", "9", "--ad_on"}, 9),
        {Strings{"--retries=9", file}, 5},
        {Strings{file, "--retries=9", file, "--ad_on"}, 5}}) {
    ExpectInChild([&arguments = line, retries = expected] {
      ASSERT_OK(Adopt());
      Strings rest = ParseKnown(arguments).value();
      EXPECT_THAT(rest, Not(::testing::Contains("--ad_on")));
      rest.erase(rest.begin());
      ASSERT_OK(ParseKnown(rest));
      EXPECT_EQ(Retries(), retries);
      Argv next(rest);
      absl::ParseCommandLine(next.argc(), next.argv());
      EXPECT_EQ(Retries(), retries);
    });
  }
}

TEST_F(AdoptionTest, CallbackSeesTheFlagsOfItsCommit) {
  ASSERT_OK(Adopt());
  int seen = 0;
  const auto watch =
      Define("a_first", 0).OnChange([&](int /*value*/) { seen = Retries(); });
  ASSERT_OK(Load(R"({"a_first": 1, "retries": 5})"));
  EXPECT_EQ(seen, 5);
}

TEST_F(AdoptionTest, WarnsOfLostItemsAndASharedVariable) {
  EXPECT_THAT(Run({"--ad_hosts=a", "--ad_hosts=b"}).err,
              HasSubstr(R"(["a"] is lost)"));
  Define("app_retries", 0);
  EXPECT_EQ(Run({}).err, "");
  const ScopedEnv env("APP_RETRIES", "7");
  EXPECT_THAT(
      Run({}).err,
      HasSubstr("variable APP_RETRIES sets both app_retries and retries"));
}

TEST_F(AdoptionTest, EmptyTextIsVisible) {
  ASSERT_OK(Adopt());
  EXPECT_THAT(Why("ad_level"), HasSubstr(R"(ad_level = "" from default)"));
}

TEST_F(AdoptionTest, FlagRescuesABadVariable) {
  const ScopedEnv env("APP_RETRIES", "many");
  const Outcome bad = Run({});
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.err, HasSubstr("variable APP_RETRIES"));
  EXPECT_EQ(Run({"--retries=3"}).out, "3 0 a,b|");
}

TEST_F(AdoptionTest, SecretIsInNoOutput) {
  const ScopedEnv env("APP_AD_TOKEN", "hunter");
  for (const Strings& line :
       {Strings{"--helpfull"},
        {"--knobs_print=text", "--knobs_explain=ad_token"},
        {"--help", "--ad_level=loud"},
        {"--ad_level=1 --ad_token=hunter"},
        {"--ad_level=1 --ad-token=hunter"},
        {"--ad_level", "--ad-token=hunter"},
        {"--ad_level", "--ad_token=hunter"}}) {
    const Outcome outcome = Run(line);
    EXPECT_NE(outcome.out + outcome.err, "");
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("hunter")));
  }
}

TEST_F(AdoptionTest, FlagAndOptionAgreeAfterConcurrentWriters) {
  ASSERT_OK(Adopt());
  OnThreads(3, [](size_t thread) {
    for (int i = 0; i < 200; ++i) {
      if (thread == 0) absl::SetFlag(&FLAGS_ad_v, -i);
      if (thread == 1) {
        EXPECT_OK(Registry().Update("ad_v", i));
      }
      EXPECT_OK(Registry().Explain("ad_v"));
    }
  });
  EXPECT_EQ(Registry().Read<int>("ad_v").value(), absl::GetFlag(FLAGS_ad_v));
}

TEST_F(AdoptionTest, AbseilsTextMeansWhatItDid) {
  EXPECT_THAT(Run({"--retries=010"}).out, ::testing::StartsWith("10 "));
  ASSERT_OK(Adopt());
  ASSERT_OK(ParseKnown({"--flagfile=" + Write("f", "--ad_note=a \n")}));
  EXPECT_EQ(absl::GetFlag(FLAGS_ad_note), "a ");
}

TEST_F(AdoptionTest, OnlyReloadableFlagsChangeAfterStartUp) {
  ExpectInChild([&] {
    ASSERT_OK(
        knobs::AdoptAbslFlags({.reloadable = {"ad_r*"}, .except = {"ad_on"}}));
    EXPECT_ERROR(Load(R"({"ad_on": true})"), kNotFound, "ad_on");
    ASSERT_OK(Load(R"({"retries": 5})"));
    EXPECT_EQ(Retries(), 5);
    ASSERT_OK(ParseKnown({"--retries=6"}));
    EXPECT_EQ(Retries(), 6);
    const auto outcome =
        Registry().Provide({.name = "p",
                            .rank = knobs::Rank::kLive,
                            .values = {{"retries", "7"}, {"ad_rate", "0.25"}}});
    EXPECT_THAT(outcome.value().needs_restart, ElementsAre("retries"));
    EXPECT_EQ(Retries(), 6);
    EXPECT_EQ(absl::GetFlag(FLAGS_ad_rate), 0.25);
  });
}

TEST_F(AdoptionTest, VariableMayBeInTheFlagsOwnCase) {
  NEEDS_POSIX("variables that differ only in case");
  const ScopedEnv own("APP_retries", "7");
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    EXPECT_THAT(Why("retries"), HasSubstr("= 7 from variable APP_retries"));
    EXPECT_EQ(Retries(), 7);
  });
  {
    const ScopedEnv same("APP_RETRIES", "7");
    EXPECT_THAT(Run({}).out, ::testing::StartsWith("7 "));
  }
  const ScopedEnv other("APP_RETRIES", "8");
  const Outcome outcome = Run({});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ::testing::AllOf(HasSubstr("APP_retries"),
                                            HasSubstr("APP_RETRIES")));
}

TEST_F(AdoptionTest, SpecLimitsEverySourceUnderEveryParser) {
  const auto start = [&](const Strings& arguments, bool with_abseil) {
    EXPECT_OK(Adopt());
    EXPECT_OK(Registry().SetSpec<int>("retries", {.max = 5, .env = "TRIES"}));
    if (!with_abseil) return ParseKnown(arguments).status();
    EXPECT_OK(knobs::RegisterAbslFlags());
    Argv line(arguments);
    absl::ParseCommandLine(line.argc(), line.argv());
    return Registry().Validate();
  };
  for (const bool with_abseil : {false, true}) {
    ExpectInChild([&] {
      EXPECT_ERROR(start({"--retries=6"}, with_abseil), kInvalidArgument,
                   "--retries", "at most 5");
    });
    ExpectInChild([&] {
      const ScopedEnv env("TRIES", "4");
      ASSERT_OK(start({}, with_abseil));
      EXPECT_EQ(Retries(), 4);
      EXPECT_ERROR(Load(R"({"retries": 6})"), kInvalidArgument, "at most 5");
    });
  }
  EXPECT_EQ(Run({"--retries=6"}).status, 0);
}

TEST_F(AdoptionTest, SpecMustFitItsFlag) {
  ExpectInChild([&] {
    Define("ad_option", 1);
    ASSERT_OK(Adopt());
    knobs::Config& config = Registry();
    EXPECT_ERROR(config.SetSpec<int>("retires", {}), kNotFound, "retries");
    EXPECT_ERROR(config.SetSpec<int>("ad_option", {}), kFailedPrecondition,
                 "no adopted flag");
    EXPECT_ERROR(config.SetSpec<double>("retries", {}), kInvalidArgument,
                 "int32");
    EXPECT_ERROR(config.SetSpec<int>("retries", {.min = 4}), kInvalidArgument,
                 "default", "at least 4");
    ASSERT_OK(config.SetSpec<int>("retries", {.secret = true}));
    EXPECT_TRUE(InfoOf("retries").secret);
    EXPECT_ERROR(config.SetSpec<int>("retries", {}), kFailedPrecondition,
                 "once");
    ASSERT_OK(ParseKnown({}));
    EXPECT_ERROR(config.SetSpec<bool>("ad_on", {}), kFailedPrecondition,
                 "before start-up ends");
  });
}

TEST_F(AdoptionTest, CheckExitsUnderEveryParser) {
  for (int parser = 0; parser < 3; ++parser) {
    const auto check = [&](const char* variable) {
      const ScopedEnv env("APP_RETRIES", variable);
      return RunInChild([&] {
        Adopt().IgnoreError();
        Argv line({"--knobs_check"});
        if (parser == 0) knobs::ParseCommandLine(line.argc(), line.argv());
        if (parser == 1) ParseKnown({"--knobs_check"}).IgnoreError();
        if (parser == 2) {
          knobs::RegisterAbslFlags().IgnoreError();
          absl::ParseCommandLine(line.argc(), line.argv());
          Registry().Validate().IgnoreError();
        }
        std::_Exit(7);
      });
    };
    EXPECT_EQ(check("1").status, 0) << parser;
    const Outcome bad = check("many");
    EXPECT_EQ(bad.status, 1) << parser;
    EXPECT_THAT(bad.err, HasSubstr("APP_RETRIES"));
  }
}

TEST_F(AdoptionTest, TheGivenTextIsKeptThoughTheUnparserRounds) {
  EXPECT_THAT(Run({"--ad_size=1234", "--knobs_print=json"}).out,
              HasSubstr(R"("ad_size": "1234")"));
}

TEST_F(AdoptionTest, SetFlagUnderALiveValueShowsUntilTheNextCommit) {
  ASSERT_OK(Adopt());
  const auto give = [](const char* text) {
    return Registry().Provide({.name = "p",
                               .rank = knobs::Rank::kLive,
                               .values = {{"retries", text}}});
  };
  ASSERT_OK(give("50"));
  absl::SetFlag(&FLAGS_retries, 7);
  EXPECT_EQ(Retries(), 7);
  EXPECT_EQ(Registry().Explain("retries")->winner.value, "7");
  EXPECT_EQ(Retries(), 7);

  ASSERT_OK(give("50"));
  EXPECT_EQ(Retries(), 50);
  absl::SetFlag(&FLAGS_retries, 8);
  ASSERT_OK(Registry().Validate());
  EXPECT_EQ(Retries(), 50);
  ASSERT_OK(Registry().Provide({.name = "p"}));
  EXPECT_EQ(Retries(), 8);
}

TEST_F(AdoptionTest, AForkedChildHasAllOfACommitOrNone) {
  NEEDS_POSIX("fork");
  ASSERT_OK(Adopt());
  const auto commit = [](int n) {
    const std::string text = std::to_string(n);
    return Registry().Commit(knobs::Transaction()
                                 .SetText("ad_token", text)
                                 .SetText("retries", text)
                                 .SetText("ad_note", text));
  };
  ASSERT_OK(commit(0));
  Event done;
  std::thread writer([&] {
    for (int n = 1; !done.raised(); ++n) EXPECT_OK(commit(n));
  });
  for (int i = 0; i < 100 && !HasFailure(); ++i) {
    ExpectInChild([] {
      EXPECT_EQ(absl::GetFlag(FLAGS_ad_token), std::to_string(Retries()));
      EXPECT_EQ(absl::GetFlag(FLAGS_ad_note), std::to_string(Retries()));
    });
  }
  done.Raise();
  writer.join();
}

}  // namespace
}  // namespace test
