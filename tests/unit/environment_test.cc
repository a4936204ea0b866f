#include <cstdlib>
#include <optional>

#include "support.h"

namespace test {
namespace {

// Changes the environment without telling the registry.
class EnvironmentTest : public KnobsTest {
 protected:
  ~EnvironmentTest() override {
    for (const std::string& name : names_) unsetenv(name.c_str());
  }
  void SetEnv(const std::string& name, const std::string& text) {
    setenv(name.c_str(), text.c_str(), 1);
    names_.push_back(name);
  }

 private:
  Strings names_;
};

TEST_F(EnvironmentTest, IsReadAtFirstUseAndThenOnlyOnReload) {
  auto& n = Define("t_n", 4);
  SetEnv("T_N", "8");
  EXPECT_EQ(n.Get(), 8);
  SetEnv("T_N", "9");
  EXPECT_EQ(n.Get(), 8);
  ASSERT_OK(Registry().ReloadEnv());
  EXPECT_EQ(n.Get(), 9);
  unsetenv("T_N");
  ASSERT_OK(Registry().ReloadEnv());
  EXPECT_EQ(n.Get(), 4);
}

TEST_F(EnvironmentTest, SpecNamesTheVariableOrNone) {
  SetEnv("T_A", "1");
  SetEnv("T_B", "1");
  SetEnv("T_OTHER", "2");
  EXPECT_EQ(Define("t_a", 0, {.env = "T_OTHER"}).Get(), 2);
  EXPECT_EQ(Define("t_b", 0, {.env = ""}).Get(), 0);
}

TEST_F(EnvironmentTest, EmptyIsUnsetExceptForStringsListsAndOptionals) {
  for (const char* name : {"T_N", "T_C", "T_S", "T_L", "T_O"}) SetEnv(name, "");
  EXPECT_EQ(Define("t_n", 4).Get(), 4);
  EXPECT_EQ(Define<std::string>("t_c", "a", {.choices = {"a"}}).Get(), "a");
  EXPECT_EQ(Define<std::string>("t_s", "a").Get(), "");
  EXPECT_EQ(Define<Strings>("t_l", {"a"}).Get(), Strings());
  EXPECT_EQ(Define<std::optional<int>>("t_o", 1).Get(), std::nullopt);
}

TEST_F(EnvironmentTest, BadVariableIsFatalToGetAndAnErrorByName) {
  auto& debug = Define("t_debug", false);
  SetEnv("T_DEBUG", "flase");
  EXPECT_DEATH((void)debug.Get(), "\"flase\" from variable T_DEBUG");
  EXPECT_EQ(
      Describe(Registry().Read<bool>("t_debug")),
      "INVALID_ARGUMENT: t_debug: bad value \"flase\" from variable T_DEBUG: "
      "expected a bool (true, t, yes, y, on, 1 or false, f, no, n, off, 0)");
  EXPECT_THAT(Registry().Explain("t_debug")->winner.error, HasSubstr("flase"));
  const Override guard(debug, true);
  EXPECT_TRUE(debug.Get());
}

TEST_F(EnvironmentTest, VariableIsTheNameInUpperCaseAtEveryLength) {
  for (size_t length = 12; length < 34; ++length) {
    const std::string name(length, 'q');
    Define(name, 0);
    EXPECT_EQ(InfoOf(name).env, std::string(length, 'Q'));
  }
}

TEST_F(EnvironmentTest, StartUpReportsAllBadVariablesEvenHiddenOnes) {
  Define("t_a", 0);
  Define("t_b", 0);
  SetEnv("T_A", "x");
  SetEnv("T_B", "y");
  EXPECT_ERROR(ParseKnown({}), kInvalidArgument, "T_A", "T_B");
  ASSERT_OK(Registry().Update("t_a", 1));
  EXPECT_ERROR(Registry().Validate(), kInvalidArgument, "T_A", "T_B");
}

TEST_F(EnvironmentTest, RunningProgramNeverUncoversABadVariable) {
  auto& a = Define("t_a", 0);
  auto& b = Define("t_b", 0);
  SetEnv("T_A", "x");
  ASSERT_OK(a.Set(1));
  EXPECT_ERROR(a.Reset(), kInvalidArgument, "T_A");
  EXPECT_EQ(a.Get(), 1);

  EXPECT_EQ(b.Get(), 0);
  auto& c = Define("t_c", 0);
  EXPECT_EQ(c.Get(), 0);
  SetEnv("T_B", "y");
  SetEnv("T_C", "3");
  EXPECT_ERROR(Registry().ReloadEnv(), kInvalidArgument, "T_B");
  EXPECT_EQ(b.Get(), 0);
  EXPECT_EQ(c.Get(), 0);
}

TEST_F(EnvironmentTest, MisspeltVariableWarnsAndAnotherProgramsDoesNot) {
  Define("app_threads", 1);
  Define("database_port", 1);
  SetEnv("APP_THRAEDS", "8");
  SetEnv("DATABASE_HOST", "db");
  EXPECT_EQ(
      RunInChild([] {
        ParseKnown({}).IgnoreError();
        ParseKnown({}).IgnoreError();
      }).err,
      "knobs: warning: no option reads the variable \"APP_THRAEDS\"; did you "
      "mean APP_THREADS?\n");
}

TEST_F(EnvironmentTest, GetEnvFollowsTheSameRules) {
  EXPECT_EQ(knobs::GetEnv<int>("T_N", 7).value(), 7);
  SetEnv("T_N", "");
  EXPECT_EQ(knobs::GetEnv<int>("T_N", 7).value(), 7);
  EXPECT_EQ(knobs::GetEnv<std::string>("T_N", "a").value(), "");
  SetEnv("T_N", " 0x10 ");
  EXPECT_EQ(knobs::GetEnv<int>("T_N", 7).value(), 16);
  EXPECT_THAT(knobs::GetEnv<std::vector<int>>("T_N", {}).value(),
              ElementsAre(16));
  EXPECT_ERROR(knobs::GetEnv<bool>("T_N", false), kInvalidArgument, "T_N",
               "0x10");
  EXPECT_ERROR(knobs::GetEnv<unsigned>("T_N", -1), kInvalidArgument,
               "fallback");
}

}  // namespace
}  // namespace test
