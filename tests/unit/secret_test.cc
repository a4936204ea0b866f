#include <iostream>

#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/strings/match.h"
#include "support.h"

namespace test {
namespace {

using SecretTest = KnobsTest;

TEST_F(SecretTest, OnlyReadsReturnIt) {
  auto& token = Define<std::string>("t_token", "hunter0", {.secret = true});
  ASSERT_OK(knobs::RegisterAbslFlags());
  ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_token": "hunter1"})")));
  const ScopedEnv env("T_TOKEN", "hunter2");
  const Override guard(token, "hunter3");
  ASSERT_OK(knobs::WriteSummary(Path("run")));

  const absl::CommandLineFlag& flag = *absl::FindCommandLineFlag("t_token");
  Strings shown = {Registry().Explain("t_token")->ToString(),
                   Context::Current().ToString(),
                   ::testing::PrintToString(Context::Current()),
                   ReadAll(Path("run/config.txt")),
                   ReadAll(Path("run/config.json")),
                   flag.CurrentValue(),
                   flag.DefaultValue(),
                   flag.TryGet<std::string>().value()};
  for (const auto& info : Registry().List())
    shown.push_back(info.default_value);
  for (const char* ask :
       {"--helpfull", "--knobs_print=markdown", "--knobs_print=schema"}) {
    const Outcome outcome = RunInChild([&] {
      Argv line({"--t_token=hunter4", ask});
      knobs::ParseCommandLine(line.argc(), line.argv());
    });
    EXPECT_THAT(outcome.out, HasSubstr("t_token"));
    shown.push_back(outcome.out + outcome.err);
  }
  EXPECT_THAT(shown, ::testing::Each(Not(HasSubstr("hunter"))));
  EXPECT_THAT(knobs::DumpJson().value(), Not(HasSubstr("t_token")));
  EXPECT_EQ(token.Get(), "hunter3");
  EXPECT_EQ(TextOf("t_token"), "hunter3");
}

TEST_F(SecretTest, ShortOneDoesNotShowThroughAnotherOptionsError) {
  Define("t_pin", 0, {.secret = true});
  auto& size =
      Define<int>("t_size", 0, {.check = [](int v) {
                    return v == 0 ? absl::OkStatus()
                                  : absl::InvalidArgumentError("not 1024");
                  }});
  EXPECT_ERROR(size.Set(1), kInvalidArgument, "not 1024");
}

TEST_F(SecretTest, ShortOneThatACheckOrRuleReadIsHidden) {
  auto& pin = Define("t_pin", 4711, {.secret = true});
  auto& word = Define<std::string>("t_word", "abc", {.secret = true});
  const auto both = [&] { return std::to_string(pin.Get()) + word.Get(); };
  auto& size =
      Define<int>("t_size", 0, {.check = [&](int v) {
                    if (v == 0) return absl::OkStatus();
                    return absl::OutOfRangeError(
                        v == 1 ? std::to_string(pin.Get()) : word.Get());
                  }});
  auto& ruled = Define("t_ruled", 0);
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    if (values.Get(ruled) == 0) return absl::OkStatus();
    return absl::OutOfRangeError(values.Get(word));
  });
  EXPECT_EQ(both(), "4711abc");  // This thread has now cached both values.
  for (const absl::Status& status :
       {size.Set(1), size.Set(2), Context().With(size, 2).status(),
        ruled.Set(1),
        Registry().Commit(
            knobs::Transaction().Set(ruled, 1).Set(word, "abcd"))}) {
    EXPECT_ERROR(status, kOutOfRange, "the reason is hidden");
    EXPECT_THAT(Describe(status), Not(HasPattern("4711|abc")));
  }
}

TEST_F(SecretTest, AnotherOptionsParserDoesNotShowIt) {
  Define<std::string>("t_token", "no port in", {.secret = true});
  Define("t_db", Endpoint());
  EXPECT_ERROR(Registry().UpdateFromText("t_db", "x"), kInvalidArgument,
               ": <secret> x");
}

TEST_F(SecretTest, ItsNameMayStandInOrdinaryText) {
  Define<std::string>("t_url", "");
  for (const std::string text :
       {"postgres://u:${PW:-t_token}@db:5432/x", "prod--t_token/v1:latest",
        "https://h/reset--t_token?next=1", ".field--t_token:focus",
        "caf\u00e9-t_token:v1"}) {
    EXPECT_OK(ParseKnown({"--t_url=" + text}));
    EXPECT_EQ(TextOf("t_url"), text);
  }
}

TEST_F(SecretTest, NoSlipOnTheCommandLineShowsIt) {
  Define<std::string>("t_token", "", {.secret = true});
  Define<std::string>("t_name", "");
  Define("t_n", 0);
  auto in_file = [&, count = 0](const std::string& lines) mutable {
    return "--flagfile=" + Write(std::to_string(++count), "# Note.\n" + lines);
  };
  const std::string inner = in_file("--t_token hunter");
  const std::vector<std::pair<Strings, std::string>> slips = {
      {{"--t_name", "--t_token=hunter"}, "--t_name is missing its value"},
      {{"--t_n", "-t_token=hunter"}, "--t_n is missing its value"},
      {{"--knobs_file", "--t_token=hunter"}, "missing its value"},
      {{"--undefok", "--t_token=hunter"}, "missing its value"},
      {{"--t_name", "\u2013t_token=hunter"}, "missing its value"},
      {{"--t_name=x --t_token=hunter"}, "runs on into a secret's flag"},
      {{in_file("--t_n=1 --t_token=hunter")}, "runs on into a second flag"},
      {{"--t_n=1 --t_token hunter"}, "runs on into a secret's flag"},
      {{"--t_n=1\n--t_token=hunter"}, "runs on into a secret's flag"},
      {{"--t_n=1\u00a0--t_token=hunter"}, "runs on into a secret's flag"},
      {{"--t_n=1 --t-token=hunter"}, "runs on into a secret's flag"},
      {{"--t_n=1 --t_token:hunter"}, "runs on into a secret's flag"},
      {{"--t_n=1--t_token=hunter"}, "runs on into a secret's flag"},
      {{"--t_name=x--t_token=hunter"}, "runs on into a secret's flag"},
      {{"--t_n=1 --t-token hunter"}, "bad value <secret>"},
      {{"--t_n=--t-token=hunter"}, "bad value <secret>"},
      {{"--t_name=x --t-token=hunter"}, "runs on into a secret's flag"},
      {{"--flagfile=x --t_token=hunter"}, "runs on into a secret's flag"},
      {{"--fromenv=x --t_token=hunter"}, "runs on into a secret's flag"},
      {{"--ff_count=1 --t_token=hunter"}, "runs on into a secret's flag"},
      {{"--t_token hunter"}, "write --NAME=VALUE"},
      {{"--t_token:hunter"}, "is followed by \":\""},
      {{"--t_token\u00a0hunter"}, "\\xc2\\xa0"},
      {{"--t_tokn hunter"}, "did you mean --t_token"},
      {{inner}, ":2: flag \"--t_token\" is followed by \" \""},
      {{in_file(inner)}, "write --NAME=VALUE"},
      {{in_file("t_token=hunter")}, ":2: expected --NAME=VALUE"},
      {{in_file("--t_name\n\n--t_token=hunter")},
       ":2: flag --t_name is missing"}};
  for (const auto& slip : slips) {
    const Outcome outcome = RunInChild([&] {
      Argv line(slip.first);
      std::cerr << ParseKnown(slip.first).status() << knobs::DumpText();
      knobs::ParseCommandLine(line.argc(), line.argv());
    });
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(slip.second));
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("hunter")));
  }
}

TEST_F(SecretTest, AnotherProgramsFlagMayBeAValue) {
  Define<std::string>("t_token", "", {.secret = true});
  Define<std::string>("t_child", "");
  for (const std::string text : {"--t-token=x -v", "see --t-token for more"}) {
    EXPECT_OK(ParseKnown({"--t_child=" + text}));
    EXPECT_EQ(TextOf("t_child"), text);
  }
  const Outcome unadopted = RunInChild([&] {
    Argv line({"--flagfile=" + Write("f", "--ff_plain=x --t_token=y")});
    knobs::ParseCommandLine(line.argc(), line.argv());
  });
  EXPECT_EQ(unadopted.status, 0) << unadopted.err;
}

TEST_F(SecretTest, IsNoValueOfAnotherFlagUnderAbseilsParser) {
  Define<std::string>("t_token", "", {.secret = true});
  Define("t_n", 0);
  ASSERT_OK(knobs::RegisterAbslFlags());
  const Outcome outcome = RunInChild([] {
    Argv line({"--t_n", "--t_token=hunter"});
    absl::ParseCommandLine(line.argc(), line.argv());
  });
  EXPECT_THAT(outcome.err, HasSubstr("--t_n is missing its value"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("hunter")));
}

TEST_F(SecretTest, NoErrorRepeatsIt) {
  Define("t_pin", 0, {.secret = true});
  Define("t_db", Endpoint(), {.secret = true});
  auto& key = Define<std::string>(
      "t_key", "",
      {.check =
           [](const std::string& v) {
             return absl::EndsWith(v, "!")
                        ? absl::InvalidArgumentError("bad " + v)
                        : absl::OkStatus();
           },
       .mutability = Mutability::kStartup,
       .secret = true});
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    const std::string v = values.Get(key);
    return absl::EndsWith(v, "?") ? absl::InvalidArgumentError("bad " + v)
                                  : absl::OkStatus();
  });
  const auto load = [&](const std::string& text) {
    return Describe(knobs::LoadFile(Write("a.json", text)));
  };
  Strings errors = {Describe(ParseKnown({"--t_pin=hunter"})),
                    Describe(ParseKnown({"--t_db=hunter"})),
                    Describe(Registry().Update("t_pin", "hunter")),
                    Describe(key.Set("hunter!")),
                    Describe(key.Set("hunter?")),
                    load(R"({"t_key": "hunter)"),
                    load(R"({"t_key": "hunter\q"})"),
                    load(R"({"t_key": "hunter" x})"),
                    load(R"({"t_key": ["hunter"]})")};
  ASSERT_OK(key.Set("hunter"));
  EXPECT_EQ(key.Get(), "hunter");
  errors.push_back(Describe(key.Set("hunter2")));
  EXPECT_THAT(errors, ::testing::Each(Not("OK")));
  EXPECT_THAT(errors, ::testing::Each(Not(HasSubstr("hunter"))));
}

TEST_F(SecretTest, OrdinaryTextIsNotTakenForOne) {
  Define<std::string>("t_token", "", {.secret = true});
  Define<std::string>("t_url", "");
  for (const char* text :
       {"https://a.example/?token=1", "http://t-token:80", "/run/t_token:ro",
        "Enter the token: here", "t_token", "t_token_ttl=5", "a\ntoken: b",
        "https://a.example/?t_token={x}", "need_t_token=true",
        "WHERE t_token = $1"}) {
    EXPECT_OK(Registry().UpdateFromText("t_url", text)) << text;
  }
  // A dump loads, whatever it holds.
  ASSERT_OK(Registry().Update("t_url", "T_TOKEN=a"));
  EXPECT_OK(knobs::LoadFile(Write("a.json", knobs::DumpJson().value())));
}

}  // namespace
}  // namespace test
