// ChildFlags and ChildEnvironment. programs/parent.cc starts a real child.

#include <optional>

#include "absl/flags/flag.h"
#include "support.h"

ABSL_FLAG(std::vector<std::string>, child_list, {}, "Help.");

namespace test {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::StartsWith;

class ChildTest : public KnobsTest {};

TEST_F(ChildTest, FlagsAreForWhatNoLongerComesFromItsDefinition) {
  auto& given = Define("t_given", 1);
  auto& own_default = Define("t_own_default", 1);
  auto& list = Define<Strings>("t_list", {});
  auto& token = Define<std::string>("t_token", "", {.secret = true});
  ASSERT_OK(given.Set(1));
  ASSERT_OK(own_default.SetDefault(2));
  ASSERT_OK(token.Set("hunter2"));
  const Override guard(list, Strings{"a,b", " c"});
  EXPECT_THAT(knobs::ChildFlags().value(),
              ElementsAre("--t_given=1", R"(--t_list=["a,b", " c"])",
                          "--t_own_default=2"));
}

TEST_F(ChildTest, TheEnvironmentKeepsTheRestAndDropsOldNames) {
  auto& n = Define("t_n", 1, {.aliases = {"t_old"}});
  Define("t_plain", 2);
  Define("t_gone", 2, {.deprecated = "Do not."});
  Define<std::optional<std::string>>("t_empty", "");
  const ScopedEnv other("T_OTHER", "a=b");
  const ScopedEnv old("T_OLD", "5");
  ASSERT_OK(n.Set(6));
  const Strings environment = knobs::ChildEnvironment().value();
  EXPECT_THAT(environment, IsSupersetOf({"T_N=6", "T_OTHER=a=b", "T_PLAIN=2"}));
  for (const char* absent : {"T_OLD=", "T_GONE=", "T_EMPTY="})
    EXPECT_THAT(environment, Not(Contains(StartsWith(absent))));
}

TEST_F(ChildTest, SecretsGoOnlyOnRequest) {
  for (const char* name : {"t_a", "t_b", "t_c"})
    Define<std::string>(name, "", {.secret = true});
  const ScopedEnv a("T_A", "hunter2a");
  const ScopedEnv b("T_B_FILE", Write("hunter2", "hunter2b"));
  const ScopedEnv c("T_FLAGS", "--t_c=hunter2c");
  ASSERT_OK(knobs::ReadFlagsFromVariable("T_FLAGS"));
  EXPECT_THAT(knobs::ChildEnvironment().value(),
              Not(Contains(HasSubstr("hunter2"))));
  EXPECT_THAT(knobs::ChildEnvironment({.secrets = true}).value(),
              IsSupersetOf({"T_A=hunter2a", "T_B=hunter2b", "T_C=hunter2c"}));
}

TEST_F(ChildTest, AValueThatTextCannotCarryIsAnError) {
  auto& maybe = Define<std::optional<std::string>>("t_maybe", std::nullopt);
  auto& text = Define<std::string>("t_text", "");
  Define("t_bad", 0);
  const ScopedEnv bad("T_BAD", "x");
  ASSERT_OK(maybe.Set(""));
  ASSERT_OK(text.Set(std::string("a\0b", 3)));
  EXPECT_ERROR(knobs::ChildFlags(), kInvalidArgument,
               "t_maybe: a flag cannot carry \"\" from code", "t_text",
               "T_BAD");
  EXPECT_ERROR(knobs::ChildEnvironment(), kInvalidArgument,
               "t_maybe: a variable cannot carry", "t_text", "T_BAD");
}

TEST_F(ChildTest, OneVariableCannotCarryTwoValues) {
  auto& a = Define("t_a", 1, {.env = "T_BOTH"});
  Define("t_b", 2, {.env = "T_BOTH"});
  EXPECT_THAT(knobs::ChildEnvironment().value(),
              Not(Contains(StartsWith("T_BOTH="))));
  ASSERT_OK(a.Set(2));
  EXPECT_THAT(knobs::ChildEnvironment().value(), Contains("T_BOTH=2"));
  ASSERT_OK(a.Set(3));
  EXPECT_ERROR(knobs::ChildEnvironment(), kInvalidArgument, "t_a and t_b",
               "T_BOTH");
}

TEST_F(ChildTest, AnAdoptedFlagsTextIsAsAbseilReadsIt) {
  ASSERT_OK(knobs::AdoptAbslFlags());
  absl::SetFlag(&FLAGS_child_list, {"a", " b"});
  EXPECT_THAT(knobs::ChildFlags().value(), ElementsAre("--child_list=a, b"));
  absl::SetFlag(&FLAGS_child_list, {"a,b"});
  EXPECT_ERROR(knobs::ChildFlags(), kInvalidArgument,
               "child_list: a flag cannot carry");
}

TEST_F(ChildTest, AChangedOptionThatHasNoVariableIsAnError) {
  auto& n = Define("t_n", 1, {.env = ""});
  EXPECT_OK(knobs::ChildEnvironment());
  ASSERT_OK(n.SetDefault(2));
  EXPECT_ERROR(knobs::ChildEnvironment(), kInvalidArgument,
               "t_n has no variable");
  EXPECT_OK(knobs::ChildEnvironment({.with_flags = true}));
}

}  // namespace
}  // namespace test
