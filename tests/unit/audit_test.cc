// OnCommit, Preview and By.

#include <chrono>
#include <stdexcept>

#include "absl/flags/flag.h"
#include "base/text.h"
#include "support.h"

ABSL_FLAG(int, audit_flag, 0, "Help.");

namespace test {
namespace {

using knobs::Change;
using knobs::Transaction;

class AuditTest : public KnobsTest {
 protected:
  Option<int>& n = Define("t_n", 10);
  Strings heard;  // One line for each commit.
  knobs::Subscription listener =
      Registry().OnCommit([this](const std::vector<Change>& changes) {
        const std::string actor = changes.front().actor;
        heard.push_back(
            knobs::internal::Join(Changes({changes, {}, {}}), ", ") +
            (actor.empty() ? "" : " by " + actor));
      });
};

TEST_F(AuditTest, HearsALiveValueComeAndGo) {
  ASSERT_OK(ParseKnown({"--t_n=50"}));
  knobs::Provided live = {.name = "admin",
                          .rank = knobs::Rank::kLive,
                          .values = {{"t_n", "999"}},
                          .actor = "alice"};
  ASSERT_OK(Registry().Provide(live));
  live.values.clear();
  ASSERT_OK(Registry().Provide(live));
  EXPECT_EQ(n.Get(), 50);
  EXPECT_THAT(heard, ElementsAre("t_n: 10 -> 50", "t_n: 50 -> 999 by alice",
                                 "t_n: 999 -> 50 by alice"));
}

TEST_F(AuditTest, HearsEveryKindOfChangeAndNothingElse) {
  Define<std::string>("t_token", "", {.secret = true});
  ASSERT_OK(Registry().Commit(
      Transaction().By("ops").SetText("t_token", "hunter2").Set(n, 1)));
  EXPECT_THAT(Registry().Explain("t_n")->ToString(),
              HasPattern("audit_test.cc:[0-9]+ by ops"));
  ASSERT_OK(n.Set(1));
  ASSERT_OK(knobs::LoadFile(Write("a.env", "T_N=2")));
  EXPECT_FALSE(Registry().UpdateFromText("t_n", "x").ok());
  const Override guard(n, 3);
  ASSERT_OK(n.Reset());
  ASSERT_OK(knobs::UnloadFile(Path("a.env")));
  listener = {};
  ASSERT_OK(n.Set(4));
  EXPECT_THAT(heard,
              ElementsAre("t_n: 10 -> 1, t_token: <secret> -> <secret> by ops",
                          "t_n: 1 -> 2", "t_n: 2 -> 10"));
}

TEST_F(AuditTest, ACallbacksOwnChangeComesAfterItsCause) {
  const knobs::Subscription clamp = n.OnChange([&](int value) {
    if (value > 99) n.Set(99).IgnoreError();
  });
  const knobs::Subscription undo =
      Registry().OnCommit([&](const std::vector<Change>& changes) {
        if (changes.front().after == "99") n.Set(0).IgnoreError();
      });
  ASSERT_OK(n.Set(500));
  EXPECT_THAT(heard,
              ElementsAre("t_n: 10 -> 500", "t_n: 500 -> 99", "t_n: 99 -> 0"));
}

TEST_F(AuditTest, ChangesFromManyThreadsFormOneChain) {
  std::string last = "10";
  const knobs::Subscription chain =
      Registry().OnCommit([&](const std::vector<Change>& changes) {
        EXPECT_EQ(std::exchange(last, changes.front().after),
                  changes.front().before);
        std::this_thread::yield();
      });
  OnThreads(4, [&](size_t me) {
    for (size_t i = 0; i < 300; ++i) EXPECT_OK(n.Set(100 + 4 * i + me));
  });
  EXPECT_EQ(heard.size(), 1200U);
  EXPECT_EQ(last, TextOf("t_n"));
}

TEST_F(AuditTest, WritersDoNotOutrunASlowListener) {
  std::atomic<int> unheard = 0;
  const knobs::Subscription slow =
      Registry().OnCommit([&](const std::vector<Change>& /*changes*/) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        EXPECT_LT(unheard--, 50);
      });
  OnThreads(2, [&](size_t me) {
    for (size_t i = 0; i < 100; ++i) {
      ++unheard;
      EXPECT_OK(n.Set(100 + 2 * i + me));
    }
  });
}

TEST_F(AuditTest, EndingWaitsUntilTheBacklogIsHeard) {
  Event called;
  Event second_is_set;
  Strings values;
  knobs::Subscription stuck =
      Registry().OnCommit([&](const std::vector<Change>& changes) {
        called.Raise();
        second_is_set.Await();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        values.push_back(changes.front().after);
      });
  OnThreads(2, [&](size_t me) {
    if (me == 1) called.Await();
    EXPECT_OK(n.Set(me));
    if (me == 0) return;
    second_is_set.Raise();
    stuck = {};
    EXPECT_THAT(values, ElementsAre("0", "1"));
  });
}

TEST_F(AuditTest, HearsOfSetFlagOnceKnobsHasNoticed) {
  ASSERT_OK(knobs::AdoptAbslFlags());
  absl::SetFlag(&FLAGS_audit_flag, 1);
  ASSERT_OK(Registry().Update("audit_flag", 2));
  EXPECT_THAT(heard, ElementsAre("audit_flag: 0 -> 1", "audit_flag: 1 -> 2"));
}

#ifdef __cpp_exceptions
TEST_F(AuditTest, AnExceptionLosesNoChange) {
  const knobs::Subscription callback = n.OnChange([](int value) {
    if (value == 1) throw std::runtime_error("no");
  });
  EXPECT_THROW(n.Set(1).IgnoreError(), std::runtime_error);
  EXPECT_THAT(heard, ElementsAre("t_n: 10 -> 1"));
}
#endif

TEST_F(AuditTest, PreviewGivesWhatCommitWouldAndChangesNothing) {
  auto& port = Define("t_port", 80, {.mutability = Mutability::kStartup});
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    return values.Get(n) < 100 ? absl::OkStatus() : absl::OutOfRangeError("no");
  });
  const knobs::Outcome outcome =
      Registry()
          .Preview(Transaction().Set(n, 1).Set(port, 81).By("ops"))
          .value();
  EXPECT_THAT(Changes(outcome),
              ElementsAre("t_n: 10 -> 1", "t_port: 80 -> 81"));
  EXPECT_EQ(outcome.changed.front().actor, "ops");
  EXPECT_EQ(n.Get() + port.Get(), 90);
  for (const Transaction& bad :
       {Transaction().Set(n, 100), Transaction().Set(port, 81),
        Transaction().SetText("t_n", "x")}) {
    const absl::Status foreseen = Registry().Preview(bad).status();
    EXPECT_FALSE(foreseen.ok());
    EXPECT_EQ(foreseen, Registry().Commit(bad));
  }
  EXPECT_THAT(heard, ::testing::IsEmpty());
}

}  // namespace
}  // namespace test
