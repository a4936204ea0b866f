// SetEnvPolicy, ReadFlagsFromVariable, and variables that are other programs'.

#include "support.h"

namespace test {
namespace {

using VariablesTest = KnobsTest;

TEST_F(VariablesTest, PolicyEndsTheReadingOfStrangersVariables) {
  const ScopedEnv a("INPLACE", "1");
  const ScopedEnv b("VERBOSE", "2");
  const ScopedEnv c("FMT_VERBOSE", "on");
  const auto& inplace = Define("inplace", false);
  bool heard = false;
  const auto watch = inplace.OnChange([&](bool value) { heard = value; });
  EXPECT_TRUE(heard);
  EXPECT_ERROR(Registry().SetEnvPolicy({.prefix = "A="}), kInvalidArgument,
               "cannot name a variable");
  ASSERT_OK(Registry().SetEnvPolicy({.prefix = "FMT_"}));
  EXPECT_FALSE(heard);
  EXPECT_TRUE(Define("verbose", false).Get());
  EXPECT_OK(Registry().Validate());
}

TEST_F(VariablesTest, PolicyCoversEveryNameThatIsNotWrittenOut) {
  Define("a_plain", 0, {.aliases = {"a_old"}});
  Define("b_named", 0, {.env = "B"});
  Define("c_none", 0, {.env = ""});
  Define("jax_x", 0);
  const auto variables = [] {
    return Strings{InfoOf("a_plain").env, InfoOf("b_named").env,
                   InfoOf("c_none").env, InfoOf("jax_x").env};
  };
  {
    const ConfigSaver saver;
    ASSERT_OK(Registry().SetEnvPolicy({.prefix = "P_", .keep = {"JAX_"}}));
    EXPECT_THAT(variables(), ElementsAre("P_A_PLAIN", "B", "", "JAX_X"));
    const ScopedEnv old("P_A_OLD", "2");
    EXPECT_EQ(TextOf("a_plain"), "2");
    ASSERT_OK(Registry().SetEnvPolicy({.automatic = false, .keep = {"jax_"}}));
    EXPECT_THAT(variables(), ElementsAre("", "B", "", "JAX_X"));
    EXPECT_EQ(TextOf("a_plain"), "0");
  }
  EXPECT_THAT(variables(), ElementsAre("A_PLAIN", "B", "", "JAX_X"));
}

TEST_F(VariablesTest, RefusedPolicyChangesNothing) {
  const ScopedEnv a("P_T_N", "2");
  const ScopedEnv b("P_T_LATE", "3");
  const auto& n = Define("t_n", 1);
  const auto& late = Define("t_late", 1);
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    return values.Get(n) == 1 || values.Get(late) == 1
               ? absl::OkStatus()
               : absl::OutOfRangeError("both");
  });
  EXPECT_ERROR(Registry().SetEnvPolicy({.prefix = "P_"}), kOutOfRange, "both");
  EXPECT_EQ(n.Get() + late.Get(), 2);
  EXPECT_EQ(InfoOf("t_n").env, "T_N");
}

TEST_F(VariablesTest, AServiceLinkOfKubernetesCountsAsUnset) {
  const ScopedEnv host("T_SERVICE_HOST", "10.0.0.1");
  const ScopedEnv number("T_SERVICE_PORT", "80");
  const ScopedEnv link("T_PORT", "tcp://10.0.0.1:80");
  const auto& text = Define<std::string>("t_port", "");
  const auto& port = Define<uint16_t>("t_other", 1, {.env = "T_PORT"});
  ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_port": "8080"})")));
  EXPECT_OK(ParseKnown({}));
  EXPECT_EQ(text.Get(), "8080");
  EXPECT_EQ(port.Get(), 1);

  // Any other URL is the user's own.
  ASSERT_OK(ParseKnown({"--t_other=2"}));
  const ScopedEnv own("T_PORT", "tcp://10.0.0.2:80");
  EXPECT_EQ(text.Get(), "tcp://10.0.0.2:80");
}

TEST_F(VariablesTest, AFlagRescuesABadVariable) {
  const ScopedEnv env("MY_APP_PORT", "x");
  const auto& port = Define<uint16_t>("port", 80);
  ASSERT_OK(Registry().SetEnvPolicy({.prefix = "MY_APP_"}));
  EXPECT_ERROR(ParseKnown({}), kInvalidArgument, "MY_APP_PORT");
  EXPECT_THAT(StderrOf([] { EXPECT_OK(ParseKnown({"--port=8080"})); }),
              HasSubstr("warning: --port hides a bad variable"));
  EXPECT_EQ(port.Get(), 8080);
  EXPECT_ERROR(Registry().Reset("port"), kInvalidArgument, "MY_APP_PORT");
}

TEST_F(VariablesTest, FlagsInAVariableRankBelowAnOptionsOwn) {
  Define("t_n", 0);
  Define("t_on", false);
  Define<Strings>("t_list", {}, {.repeatable = true});
  const auto& text = Define<std::string>("t_text", "");
  ASSERT_OK(
      knobs::LoadFile(Write("a.json", R"({"t_n": 1, "t_text": "file"})")));
  {
    const ScopedEnv own("T_N", "3");
    const ScopedEnv flags("T_FLAGS",
                          R"( --t_n 2 --t_list=a --t_text='a "b'"\"\\ c"\d)"
                          "\n--t_list=b --flagfile=" +
                              Write("f", "--t_on"));
    ASSERT_OK(knobs::ReadFlagsFromVariable("T_FLAGS"));
    EXPECT_THAT(Registry().Explain("t_n")->ToString(),
                HasSubstr("3 from variable T_N\n  hides 2 from variable "
                          "T_FLAGS\n  hides 1 from file"));
    EXPECT_EQ(text.Get(), R"(a "b"\ c\d)");
    EXPECT_EQ(TextOf("t_list") + TextOf("t_on"), "a,btrue");
  }
  ASSERT_OK(knobs::ReadFlagsFromVariable("T_FLAGS"));
  EXPECT_EQ(text.Get(), "file");
}

TEST_F(VariablesTest, BadFlagsInAVariableChangeNothing) {
  const auto& n = Define("t_number", 0);
  for (const auto& [text, cause] :
       {std::pair("--t_numbr=1", "did you mean --t_number?"),
        {"hunter", "word 2 is not a flag"},
        {"'x", "not closed"},
        {"--t_number=x", "bad value"},
        {"--t_number", "missing its value"},
        {"-- --t_number=1", "has no use"},
        {"--help", "Unknown"},
        {"--programs_own=1", "call AdoptAbslFlags"}}) {
    const ScopedEnv flags("T_FLAGS", std::string("--t_number=5 ") + text);
    const std::string error = Describe(knobs::ReadFlagsFromVariable("T_FLAGS"));
    EXPECT_THAT(error, HasSubstr("variable T_FLAGS"));
    EXPECT_THAT(error, HasSubstr(cause));
    EXPECT_EQ(n.Get(), 0);
  }
}

TEST_F(VariablesTest, AWindowsShareInDoubleQuotesIsRefused) {
  const auto& share = Define<std::string>("t_share", "");
  for (const char* text : {R"(--t_share='\\a\b')", R"(--t_share="\\\\a\\b")"}) {
    const ScopedEnv flags("T_FLAGS", text);
    ASSERT_OK(knobs::ReadFlagsFromVariable("T_FLAGS"));
    EXPECT_EQ(share.Get(), R"(\\a\b)");
  }
  const ScopedEnv flags("T_FLAGS", R"(--t_share="\\a\b")");
  EXPECT_ERROR(knobs::ReadFlagsFromVariable("T_FLAGS"), kInvalidArgument,
               "single quotes");
}

TEST_F(VariablesTest, LibrariesShareAVariableByPrefix) {
  const auto& mine = Define("t_mine", 0);
  const auto& theirs = Define("u_theirs", 0);
  {
    const ScopedEnv flags("T_FLAGS",
                          "--t_mine=1 --u_theirs=2 --nov_other --v_other=3");
    ASSERT_OK(knobs::ReadFlagsFromVariableWith("T_FLAGS", {.prefix = "t_"}));
    EXPECT_EQ(mine.Get() + theirs.Get(), 1);
    ASSERT_OK(knobs::ReadFlagsFromVariableWith("T_FLAGS", {.prefix = "u_"}));
    EXPECT_EQ(mine.Get() + theirs.Get(), 3);
  }
  const ScopedEnv flags("T_FLAGS", "--t_mine=5 --not_mien --u_theirs=x");
  EXPECT_ERROR(knobs::ReadFlagsFromVariableWith("T_FLAGS", {.prefix = "t_"}),
               kNotFound, "t_mien");
  ASSERT_OK(knobs::ReadFlagsFromVariableWith(
      "T_FLAGS", {.prefix = "t_", .ignore_unknown = true}));
  EXPECT_EQ(mine.Get(), 5);
}

TEST_F(VariablesTest, AVariableMayNameAFileOfFlags) {
  const auto& text = Define<std::string>("t_text", "");
  const auto& n = Define("t_n", 0);
  {
    const ScopedEnv flags(
        "T_FLAGS", Write("flags", "\xef\xbb\xbf--t_text='a b'\r\n--t_n 2\r\n"));
    ASSERT_OK(knobs::ReadFlagsFromVariable("T_FLAGS"));
    EXPECT_EQ(text.Get(), "a b");
  }
  const ScopedEnv flags("T_FLAGS", "t_text=hunter2");
  const absl::Status error = knobs::ReadFlagsFromVariable("T_FLAGS");
  EXPECT_ERROR(error, kNotFound, "T_FLAGS", "does not begin with a flag");
  EXPECT_THAT(Describe(error), Not(HasSubstr("hunter")));
  EXPECT_EQ(n.Get(), 2);
}

}  // namespace
}  // namespace test
