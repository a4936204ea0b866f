#include "knobs/testing.h"

KNOBS_OPTION(int, app_m, 1, "Help.");
KNOBS_OPTION(int, app_n, 1, "Help.");

TEST(ConsumerTest, UsesTheKit) {
  EXPECT_EQ(app_m.Get(), 7);  // Whoever runs this test gives the flag.
  const knobs::testing::ScopedEnv env("APP_N", "2");
  EXPECT_EQ(app_n.Get(), 2);
}
