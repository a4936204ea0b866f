// Tests that leak on purpose. programs_test.sh checks which of them fail.
// Their main is knobs::testing_main.

#include <cstdlib>

#include "gtest/gtest.h"
#include "knobs/testing.h"

KNOBS_OPTION(int, leak_n, 1, "Help.");
KNOBS_OPTION(int, leak_unread, 1, "Help.");

namespace {

TEST(Leaks, Value) { ASSERT_TRUE(leak_n.Set(2).ok()); }

TEST(Leaks, Guard) {
  static const knobs::Override kGuard(leak_n, 3);
  EXPECT_EQ(leak_n.Get(), 3);
}

TEST(Leaks, Scope) {
  static const knobs::ScopedContext kScope(*knobs::Context().With(leak_n, 4));
  EXPECT_EQ(leak_n.Get(), 4);
}

TEST(Leaks, Variable) {
  setenv("LEAK_UNREAD", "2", 1);
  EXPECT_EQ(leak_unread.Get(), 2);
  unsetenv("LEAK_UNREAD");
}

TEST(Clean, StartsAfreshAndResets) {
  EXPECT_EQ(leak_n.Get(), 1);
  EXPECT_EQ(leak_unread.Get(), 1);
  ASSERT_TRUE(leak_n.Set(5).ok());
  ASSERT_TRUE(leak_n.Reset().ok());
}

KNOBS_OPTION(bool, leak_fixed, false, "Help.",
             .mutability = knobs::Mutability::kProcess);
using DISABLED_Invalid =
    testing::TestWithParam<knobs::Context>;  // NOLINT(*-naming)
INSTANTIATE_TEST_SUITE_P(All, DISABLED_Invalid,
                         knobs::testing::AllValues(leak_fixed),
                         testing::PrintToStringParamName());
TEST_P(DISABLED_Invalid, FailsBeforeItsBody) { std::abort(); }

TEST(DISABLED_Flags, ReachTestsAndDeathTests) {
  EXPECT_EQ(leak_n.Get(), 7);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(leak_n.Get()), testing::ExitedWithCode(7), "");
}

}  // namespace
