// ${NAME} in YAML, TOML, INI and .env files.

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "records.h"

namespace test {
namespace {

class ExpansionTest : public KnobsTest,
                      public ::testing::WithParamInterface<std::string> {
 protected:
  // Each pair is an option and its value, with any quotes.
  absl::Status Load(const knobs::KeysAndTexts& values,
                    knobs::LoadOptions options = {}) {
    std::string text;
    for (auto [key, value] : values) {
      if (GetParam() == "env") absl::AsciiStrToUpper(&key);
      absl::StrAppend(&text, key, GetParam() == "yaml" ? ": " : "=", value,
                      "\n");
    }
    return knobs::LoadFile(Write("a." + GetParam(), text), std::move(options));
  }

  Option<std::string>& url = Define<std::string>("t_url", "none");
  Option<std::string>& token =
      Define<std::string>("t_token", "", {.secret = true});
  Option<int>& port = Define("t_port", 1);
  ScopedEnv host{"X_HOST", "a: b # ${X_EMPTY}"};
  ScopedEnv empty{"X_EMPTY", ""};
};
INSTANTIATE_TEST_SUITE_P(, ExpansionTest,
                         ::testing::Values("yaml", "toml", "ini", "env"));

TEST_P(ExpansionTest, HappensOnceAndAfterParsing) {
  for (const auto& [written, value] : knobs::KeysAndTexts{
           {R"("<${X_HOST}>")", "<a: b # ${X_EMPTY}>"},
           {R"("${X_EMPTY}${X_UNSET:-}")", ""},
           {R"("${X_EMPTY:-a b}/${X_UNSET:-c:-d}")", "a b/c:-d"},
           {R"("$${X_HOST} $$ 5$")", "${X_HOST} $$ 5$"},
           {"'${X_UNSET} $${'", "${X_UNSET} $${"}}) {
    ASSERT_OK(Load({{"t_url", written}, {"t_port", "\"${X_UNSET:-8}\""}}));
    EXPECT_EQ(url.Get(), value);
    EXPECT_EQ(port.Get(), 8);
  }
}

TEST_P(ExpansionTest, AnythingElseIsAnError) {
  EXPECT_ERROR(Load({{"t_port", "2"}, {"t_url", "\"${X_UNSET}\""}}),
               kInvalidArgument, "line 2", "\"X_UNSET\", which is not set");
  for (const std::string bad :
       {"${", "${}", "${1A}", "${A-b}", "${A:?b}", "${A:-${B}}", "${a.b}"})
    EXPECT_ERROR(Load({{"t_url", "\"" + bad + "\""}}), kInvalidArgument,
                 "starts neither");
  EXPECT_EQ(port.Get(), 1);
}

TEST_P(ExpansionTest, ASkippedKeyIsNotExpandedUntilItIsRead) {
  ASSERT_OK(
      Load({{"t_other", "\"${X_UNSET}\""}, {"t_late", "\"${X_UNSET:-3}\""}},
           {.ignore_unknown = true}));
  EXPECT_EQ(Define("t_late", 0).Get(), 3);
}

TEST_P(ExpansionTest, AReloadReadsTheVariablesAgain) {
  ASSERT_OK(Load({{"t_port", "\"${X_PORT:-2}\""}}));
  const ScopedEnv env("X_PORT", "3");
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_EQ(port.Get(), 3);
}

TEST_P(ExpansionTest, AValueThatTakesASecretIsOne) {
  const ScopedEnv env("T_TOKEN", "hunter2");
  ASSERT_OK(Load({{"t_url", "\"db://u:${T_TOKEN}@h\""}}));
  EXPECT_EQ(url.Get(), "db://u:hunter2@h");
  EXPECT_THAT(knobs::DumpText() + knobs::DumpHtml() + *knobs::DumpJson() +
                  Describe(Load({{"t_port", "\"${T_TOKEN}\""}})) +
                  Describe(Load({{"t_token", "\"a${hunter2}\""}})),
              Not(HasSubstr("hunter2")));
}

TEST_P(ExpansionTest, SoIsAValueThatSharesAVariableWithASecret) {
  const ScopedEnv key("X_KEY", "hunter2");
  const ScopedEnv late("T_LATE", "hunter3");
  Define<std::string>("t_name", "");
  ASSERT_OK(Load({{"t_url", "\"u:${X_KEY}\""},
                  {"t_name", "\"${T_LATE}\""},
                  {"t_token", "\"${X_KEY}\""}}));
  EXPECT_TRUE(InfoOf("t_url").secret);
  EXPECT_FALSE(InfoOf("t_name").secret);
  Define<std::string>("t_late", "", {.secret = true});
  EXPECT_TRUE(InfoOf("t_name").secret);
}

TEST_P(ExpansionTest, CannotMultiplyAFilePastTheLimit) {
  const ScopedEnv env("X", std::string(100'000, 'x'));
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += "${X}";
  EXPECT_ERROR(Load({{"t_url", "\"" + text + "\""}}), kInvalidArgument,
               "16 MiB");
}

using OtherExpansionTest = KnobsTest;

TEST_F(OtherExpansionTest, JsonIsExact) {
  auto& url = Define<std::string>("t_url", "");
  Define<Login>("t_login", {});
  ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_url": "${HOME}"})")));
  EXPECT_EQ(url.Get(), "${HOME}");
  EXPECT_ERROR(knobs::LoadFile(
                   Write("a.json", R"({"t_login": {"password": "${HOME}"}})")),
               kInvalidArgument, "does not expand");
}

TEST_F(OtherExpansionTest, ReachesFields) {
  auto& listeners = Define<Listeners>("t_listeners", {});
  const std::string text =
      "t_listeners:\n- port: ${X_PORT}\n  next: ${X_UNSET}\n";
  EXPECT_ERROR(knobs::LoadFile(Write("a.yaml", text), {.ignore_unknown = true}),
               kInvalidArgument, "t_listeners[0].port", "line 2", "X_PORT");
  const ScopedEnv env("X_PORT", "80");
  ASSERT_OK(knobs::LoadFile(Path("a.yaml"), {.ignore_unknown = true}));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:80");
}

TEST_F(OtherExpansionTest, OnlyARecordsSecretFieldMakesASecretOfAVariable) {
  for (const char* name : {"t_a", "t_b"}) Define<std::string>(name, "");
  Define<Login>("t_login", {});
  const ScopedEnv a("X_A", "a");
  const ScopedEnv b("X_B", "b");
  ASSERT_OK(knobs::LoadFile(Write(
      "a.yaml",
      "t_a: ${X_A}\nt_b: ${X_B}\nt_login:\n user: ${X_A}\n password: ${X_B}")));
  EXPECT_FALSE(InfoOf("t_a").secret);
  EXPECT_TRUE(InfoOf("t_b").secret);
}

TEST_F(OtherExpansionTest, AnEnvFileUsesItsEarlierLines) {
  auto& url = Define<std::string>("t_url", "");
  Define<std::string>("t_token", "", {.secret = true});
  const ScopedEnv env("X_HOST", "outer");
  ASSERT_OK(knobs::LoadFile(Write(
      "a.env", "X_HOST=inner\nX_A=1\nT_URL=${X_HOST}${X_A}\\${X_A}\nX_A=2")));
  EXPECT_EQ(url.Get(), "outer1${X_A}");
  EXPECT_FALSE(InfoOf("t_url").secret);
  ASSERT_OK(knobs::LoadFile(
      Write("a.env", "T_TOKEN=s\nX_A=${T_TOKEN}\nT_URL=${X_A}")));
  EXPECT_TRUE(InfoOf("t_url").secret);

  std::string doubling = "X=xxxxxxxx\n";
  for (int i = 0; i < 64; ++i) doubling += "X=${X}${X}\n";
  EXPECT_ERROR(knobs::LoadFile(Write("a.env", doubling + "T_URL=${X:-}")),
               kInvalidArgument, "16 MiB");
}

}  // namespace
}  // namespace test
