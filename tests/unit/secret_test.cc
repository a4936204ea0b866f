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

}  // namespace
}  // namespace test
