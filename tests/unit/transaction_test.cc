// Transactions, rules and snapshots.

#include <atomic>
#include <thread>

#include "support.h"

namespace test {
namespace {

using ::knobs::Transaction;

class TransactionTest : public KnobsTest {
 protected:
  absl::Status Ordered(const knobs::Values& values) const {
    return values.Get(lo) <= values.Get(hi)
               ? absl::OkStatus()
               : absl::InvalidArgumentError("lo is above hi");
  }

  Option<int>& lo = Define("t_lo", 1);
  Option<int>& hi = Define("t_hi", 2);
  knobs::Subscription rule =
      Registry()
          .AddRule("order", [this](const auto& v) { return Ordered(v); })
          .value();
};

TEST_F(TransactionTest, RuleSeesAllOfTheChangesInEitherOrder) {
  const std::vector<std::function<absl::Status()>> ways = {
      [&] { return Registry().Commit(Transaction().Set(lo, 10).Set(hi, 20)); },
      [&] {
        return Registry().Commit(
            Transaction().SetText("t_hi", "20").Set(lo, 10));
      },
      [] { return ParseKnown({"--t_lo=10", "--t_hi=20"}).status(); },
      [] { return ParseKnown({"--t_hi=20", "--t_lo=10"}).status(); }};
  for (const auto& way : ways) {
    const ConfigSaver saver;
    EXPECT_OK(way());
    EXPECT_EQ(lo.Get(), 10);
    EXPECT_EQ(hi.Get(), 20);
  }
}

TEST_F(TransactionTest, RefusalChangesNothingAndCallsNoCallback) {
  int calls = 0;
  const auto subscription = hi.OnChange([&](int) { ++calls; });
  EXPECT_ERROR(Registry().Commit(Transaction().Set(hi, 20).Set(lo, 30)),
               kInvalidArgument, "rule \"order\"", "t_lo = 30",
               "lo is above hi");
  EXPECT_ERROR(ParseKnown({"--t_hi=20", "--t_lo=30"}), kInvalidArgument,
               "--t_lo");
  EXPECT_ERROR(
      Registry().Commit(Transaction().Set(hi, 20).SetText("t_lo", "x")),
      kInvalidArgument);
  EXPECT_ERROR(
      Registry().Commit(Transaction().Set(hi, 20).SetText("t_l0", "1")),
      kNotFound);
  EXPECT_EQ(lo.Get(), 1);
  EXPECT_EQ(hi.Get(), 2);
  EXPECT_EQ(calls, 1);
}

TEST_F(TransactionTest, CallbackSeesTheWholeCommit) {
  int hi_seen = 0;
  const auto subscription = lo.OnChange([&](int) { hi_seen = hi.Get(); });
  ASSERT_OK(Registry().Commit(Transaction().Set(lo, 10).Set(hi, 20)));
  EXPECT_EQ(hi_seen, 20);
}

TEST_F(TransactionTest, RuleHoldsForEveryChangeUntilItsHandleDies) {
  EXPECT_ERROR(lo.Set(3), kInvalidArgument);
  EXPECT_ERROR(knobs::LoadFile(Write("a.json", R"({"t_hi": 0})")),
               kInvalidArgument);
  ASSERT_OK(Registry().Commit(Transaction().Set(lo, 10).Set(hi, 20)));
  EXPECT_ERROR(hi.Reset(), kInvalidArgument);
  rule = {};
  EXPECT_OK(hi.Reset());
  EXPECT_ERROR(
      Registry().AddRule("late", [&](const auto& v) { return Ordered(v); }),
      kInvalidArgument, "late");
  EXPECT_OK(lo.Set(11));
}

TEST_F(TransactionTest, RuleNeverSeesOverrides) {
  const Override guard(hi, 100);
  EXPECT_ERROR(lo.Set(50), kInvalidArgument);
}

TEST_F(TransactionTest, SnapshotKeepsThisThreadsValues) {
  auto& text = Define<std::string>("t_text", "old");
  const knobs::Values snapshot = [&] {
    const Override guard(hi, 7);
    return Registry().Snapshot();
  }();
  ASSERT_OK(text.Set("new"));
  EXPECT_EQ(snapshot.Get(hi), 7);
  EXPECT_EQ(snapshot.Get(text), "old");
  EXPECT_EQ(snapshot.Get(Define("t_later", 5)), 5);
}

TEST_F(TransactionTest, SnapshotShowsNoSecondValueOfAStartupOption) {
  auto& port = Define("t_port", 1, {.mutability = Mutability::kStartup});
  const knobs::Values snapshot = Registry().Snapshot();
  ASSERT_OK(port.Set(2));
  EXPECT_EQ(snapshot.Get(port), 2);
}

TEST_F(TransactionTest, SnapshotNeverShowsHalfOfACommit) {
  std::atomic<bool> stop = false;
  std::thread writer([&] {
    for (int i = 0; !stop; ++i) {
      EXPECT_OK(Registry().Commit(Transaction().Set(lo, i).Set(hi, i + 1)));
      std::this_thread::yield();
    }
  });
  for (int changes = 0, last = 0; changes < 200 && !HasFailure();) {
    const knobs::Values values = Registry().Snapshot();
    EXPECT_EQ(values.Get(lo) + 1, values.Get(hi));
    changes += std::exchange(last, values.Get(lo)) != values.Get(lo) ? 1 : 0;
    std::this_thread::yield();
  }
  stop = true;
  writer.join();
}

}  // namespace
}  // namespace test
