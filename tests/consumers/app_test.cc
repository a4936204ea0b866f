#include "knobs/testing.h"

KNOBS_OPTION(int, app_n, 1, "Help.");

TEST(ConsumerTest, UsesTheKit) {
  const knobs::testing::ScopedEnv env("APP_N", "2");
  EXPECT_EQ(app_n.Get(), 2);
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
