// Options through Abseil's reflection and FlagSaver.

#include "absl/flags/reflection.h"

#include <cstdlib>
#include <optional>

#include "absl/flags/flag.h"
#include "absl/flags/internal/private_handle_accessor.h"
#include "support.h"

ABSL_FLAG(bool, abseils_bool, false, "A flag that options must not hide.");

namespace test {
namespace {

class ReflectionTest : public KnobsTest {
 protected:
  ReflectionTest() { EXPECT_OK(knobs::RegisterAbslFlags()); }
  static absl::CommandLineFlag& Flag(const char* name) {
    return *absl::FindCommandLineFlag(name);
  }
};

TEST_F(ReflectionTest, LaterOptionsAreFlagsOfTheirOwnType) {
  Define("r_bool", true);
  Define<int64_t>("r_int", -1);
  Define("r_float", 0.1F);
  Define("r_wait", absl::Seconds(1));
  Define<Strings>("r_list", {"a,b"});
  Define<std::optional<int>>("r_maybe", 2);
  DefineColor("r_color");
  Define<std::optional<absl::Duration>>("r_limit", absl::Seconds(2));
  EXPECT_EQ(Flag("r_limit").TryGet<std::optional<absl::Duration>>().value(),
            absl::Seconds(2));
  EXPECT_EQ(Flag("r_bool").TryGet<bool>().value(), true);
  EXPECT_EQ(Flag("r_int").TryGet<int64_t>().value(), -1);
  EXPECT_FALSE(Flag("r_int").TryGet<int>().has_value());
  EXPECT_EQ(Flag("r_float").TryGet<float>().value(), 0.1F);
  EXPECT_EQ(Flag("r_wait").TryGet<absl::Duration>().value(), absl::Seconds(1));
  EXPECT_EQ(Flag("r_list").TryGet<Strings>().value(), Strings{"a,b"});
  EXPECT_EQ(Flag("r_maybe").TryGet<std::optional<int>>().value(), 2);
  EXPECT_EQ(Flag("r_color").TryGet<std::string>().value(), "red");
}

TEST_F(ReflectionTest, ThereIsOneCopyOfTheValue) {
  auto& n = Define("r_n", 1, {.max = 9});
  std::string error;
  EXPECT_TRUE(Flag("r_n").ParseFrom("0x2", &error));
  EXPECT_FALSE(Flag("r_n").ParseFrom("10", &error));
  EXPECT_THAT(error, HasSubstr("at most 9"));
  EXPECT_EQ(n.Get(), 2);
  const Override guard(n, 3);
  EXPECT_EQ(Flag("r_n").CurrentValue(), "3");
  EXPECT_EQ(Flag("r_n").DefaultValue(), "1");
}

TEST_F(ReflectionTest, CurrentValueCanBeGivenBack) {
  auto& token = Define<std::string>("r_token", "hunter", {.secret = true});
  Define("r_hidden", true, {.secret = true});
  Define<std::string>("r_bad", "a", {.choices = {"a"}});
  const ScopedEnv env("R_BAD", "b");
  Strings replay;
  for (const char* name : {"r_token", "r_hidden", "r_bad", "knobs_file",
                           "knobs_preset", "knobs_explain", "knobs_print"}) {
    std::string error;
    EXPECT_TRUE(Flag(name).ParseFrom(Flag(name).CurrentValue(), &error))
        << error;
    replay.push_back("--" + std::string(name) + "=" +
                     Flag(name).CurrentValue());
  }
  const ScopedEnv mended("R_BAD", "a");
  replay[2] = "--r_bad=a";
  EXPECT_OK(ParseKnown(replay));
  EXPECT_EQ(token.Get(), "hunter");
  EXPECT_EQ(TextOf("r_hidden"), "true");
  EXPECT_ERROR(ParseKnown({"--knobs_file="}), kInvalidArgument, "empty");
}

TEST_F(ReflectionTest, ParseFromIsCodeAndKeepsToItsMode) {
  namespace abseil = absl::flags_internal;
  auto& n = Define("r_n", 1);
  const auto set = [](const char* text, abseil::FlagSettingMode mode) {
    std::string error;
    EXPECT_TRUE(abseil::PrivateHandleAccessor::ParseFrom(
        Flag("r_n"), text, mode, abseil::kProgrammaticChange, error));
    return TextOf("r_n") + " " + Flag("r_n").DefaultValue();
  };
  EXPECT_EQ(set("2", abseil::SET_FLAGS_DEFAULT), "2 2");
  EXPECT_EQ(Registry().Explain("r_n")->winner.source, knobs::Source::kDefault);
  EXPECT_EQ(set("3", abseil::SET_FLAG_IF_DEFAULT), "3 2");
  EXPECT_EQ(set("4", abseil::SET_FLAG_IF_DEFAULT), "3 2");
  EXPECT_EQ(set("5", abseil::SET_FLAGS_DEFAULT), "3 5");
  EXPECT_EQ(set("6", abseil::SET_FLAGS_VALUE), "6 5");
  EXPECT_EQ(Registry().Explain("r_n")->winner.source, knobs::Source::kCode);
  EXPECT_FALSE(
      abseil::PrivateHandleAccessor::IsSpecifiedOnCommandLine(Flag("r_n")));
  ASSERT_OK(n.Reset());
  EXPECT_EQ(n.Get(), 5);
}

TEST_F(ReflectionTest, FlagSaverRestoresLayersAndIsNoRead) {
  auto& n = Define("r_n", 1);
  auto& fixed = Define("r_fixed", 1, {.mutability = Mutability::kStartup});
  std::vector<int> heard;
  const auto subscription = n.OnChange([&](int v) { heard.push_back(v); });
  {
    const absl::FlagSaver idle;
  }
  {
    const absl::FlagSaver saver;
    ASSERT_OK(n.Set(2));
  }
  EXPECT_THAT(heard, ElementsAre(1, 2, 1));
  EXPECT_EQ(Registry().Explain("r_n")->winner.source, knobs::Source::kDefault);
  EXPECT_EQ(Flag("r_fixed").CurrentValue(), "1");
  EXPECT_OK(fixed.Set(2));
}

TEST_F(ReflectionTest, FlagSaverKeepsTheFirstReadingOfAVariable) {
  auto& n = Define("r_n", 1);
  setenv("R_N", "3", 1);
  {
    const absl::FlagSaver saver;
    EXPECT_OK(n.Set(2));
  }
  unsetenv("R_N");
  EXPECT_EQ(n.Get(), 3);
}

TEST_F(ReflectionTest, RetiredNameMayComeBackWithAnotherType) {
  {
    const ConfigSaver saver;
    Define("r_x", 1);
  }
  EXPECT_TRUE(Flag("r_x").IsRetired());
  Define("r_x", true);
  EXPECT_EQ(Flag("r_x").TryGet<bool>().value(), true);
}

TEST_F(ReflectionTest, OptionCannotHideAnAbslFlag) {
  for (const char* name : {"abseils_bool", "noabseils_bool"}) {
    EXPECT_ERROR(Registry().Define<int>(name, 0, ""), kAlreadyExists,
                 "ABSL_FLAG abseils_bool", "reflection_test.cc");
    EXPECT_ERROR(Registry().ReadText(name), kNotFound);
  }
}

}  // namespace
}  // namespace test
