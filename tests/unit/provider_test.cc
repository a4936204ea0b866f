// Config::Provide.

#include "absl/time/clock.h"
#include "support.h"

namespace test {
namespace {

using knobs::Rank;

class ProviderTest : public KnobsTest {
 protected:
  static absl::StatusOr<knobs::Outcome> Give(const std::string& provider,
                                             Rank rank,
                                             const std::string& text) {
    knobs::Provided provided = {provider, rank};
    if (!text.empty()) provided.values = {{"t_n", text}};
    return Registry().Provide(provided);
  }

  Option<int>& n = Define("t_n", 10);
};

TEST_F(ProviderTest, ALiveValueOutranksAFlagAndUncoversIt) {
  ASSERT_OK(ParseKnown({"--t_n=50"}));
  const knobs::Outcome outcome = Registry()
                                     .Provide({.name = "admin",
                                               .rank = Rank::kLive,
                                               .values = {{"T.n", "999"}},
                                               .actor = "ops"})
                                     .value();
  EXPECT_THAT(Changes(outcome), ElementsAre("t_n: 50 -> 999"));
  EXPECT_EQ(outcome.changed[0].actor, "ops");
  const knobs::Explanation why = *Registry().Explain("t_n");
  EXPECT_EQ(why.winner.source, knobs::Source::kLive);
  EXPECT_THAT(why.ToString(), HasSubstr("999 from provider admin by ops, key "
                                        "\"T.n\"\n  hides 50 from flag --t_n"));
  EXPECT_THAT(Changes(Give("admin", Rank::kLive, "").value()),
              ElementsAre("t_n: 999 -> 50"));

  ASSERT_OK(Give("admin", Rank::kLive, "999"));
  ASSERT_OK(n.Set(1));
  ASSERT_OK(n.Reset());
  EXPECT_EQ(n.Get(), 999);
  const Override guard(n, 2);
  EXPECT_EQ(n.Get(), 2);
}

TEST_F(ProviderTest, APreviewGivesTheOutcomeAndChangesNothing) {
  Option<int>& port =
      Define("t_port", 80, {.mutability = Mutability::kStartup});
  EXPECT_EQ(port.Get(), 80);
  const knobs::Provided provided = {
      "p", Rank::kLive, {{"t_n", "1"}, {"t_port", "81"}}};
  const knobs::Outcome outcome = Registry().PreviewProvide(provided).value();
  EXPECT_THAT(Changes(outcome), ElementsAre("t_n: 10 -> 1"));
  EXPECT_THAT(outcome.needs_restart, ElementsAre("t_port"));
  EXPECT_ERROR(Registry().PreviewProvide(
                   {.name = "p", .values = {{"t_n", "x"}}, .retry = true}),
               kInvalidArgument, "t_n");
  EXPECT_EQ(n.Get(), 10);
  EXPECT_TRUE(Registry().Sources().empty());
  EXPECT_TRUE(Registry().NeedsRestart().empty());

  ASSERT_OK(Registry().Provide(provided));
  EXPECT_THAT(Registry().PreviewProvide({"p"})->needs_restart, ElementsAre());
  EXPECT_EQ(Registry().NeedsRestart().size(), 1U);
}

TEST_F(ProviderTest, TheOutcomeNamesTheNewValuesThatAreHidden) {
  EXPECT_THAT(Give("high", Rank::kLive, "1")->hidden, ElementsAre());
  EXPECT_THAT(Give("low", Rank::kFile, "2")->hidden, ElementsAre("t_n"));
  EXPECT_THAT(Give("low", Rank::kFile, "2")->hidden, ElementsAre());
  EXPECT_THAT(
      Registry()
          .Provide({.name = "low", .values = {{"t_n", "2"}}, .partial = true})
          ->hidden,
      ElementsAre("t_n"));

  Define<knobs::Map<int>>("t_map", {}, {.merge = true});
  ASSERT_OK(Registry().Provide({"high", Rank::kLive, {{"t_map", "a=1"}}}));
  EXPECT_THAT(
      Registry().Provide({"low", Rank::kFile, {{"t_map", "b=1"}}})->hidden,
      ElementsAre());
}

TEST_F(ProviderTest, TheTimeOfTheLastLoadMovesWithoutAChange) {
  ASSERT_OK(Give("p", Rank::kFile, "1"));
  const absl::Time between = absl::Now();
  EXPECT_FALSE(Give("p", Rank::kFile, "x").ok());
  EXPECT_LE(Registry().Sources()[0].loaded_at, between);
  ASSERT_OK(Give("p", Rank::kFile, "1"));
  EXPECT_LE(Registry().Sources()[0].changed_at, between);
  EXPECT_GE(Registry().Sources()[0].loaded_at, between);
}

TEST_F(ProviderTest, KeepsItsPlaceAmongItsEquals) {
  ASSERT_OK(Give("first", Rank::kFile, "5"));
  ASSERT_OK(knobs::LoadFile(Write("a.env", "T_N=2")));
  ASSERT_OK(Give("first", Rank::kFile, "1"));
  ASSERT_OK(Give("preset", Rank::kPreset, "4"));
  EXPECT_EQ(n.Get(), 2);
  ASSERT_OK(Give("last", Rank::kFile, "3"));
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_EQ(n.Get(), 3);
  ASSERT_OK(Give("first", Rank::kLive, "1"));
  EXPECT_EQ(n.Get(), 1);
  EXPECT_EQ(Registry().Explain("t_n")->hidden.size(), 4U);
}

TEST_F(ProviderTest, IsAllOrNothing) {
  Define("t_m", 0);
  ASSERT_OK(Give("p", Rank::kFile, "1"));
  EXPECT_ERROR(Registry().Provide({.name = "p",
                                   .values = {{"t_n", "2"},
                                              {"t_m", "x"},
                                              {"t-n", "2"},
                                              {"zebra", ""}}}),
               kInvalidArgument, "t_m: bad value \"x\" from provider p",
               "duplicate", "unknown option \"zebra\"");
  EXPECT_ERROR(Give("", Rank::kFile, "2"), kInvalidArgument, "needs a name");
  EXPECT_EQ(n.Get(), 1);
  EXPECT_THAT(
      Registry()
          .Provide(
              {.name = "p", .values = {{"zebra", ""}}, .ignore_unknown = true})
          ->ignored,
      ElementsAre("zebra"));
  EXPECT_EQ(n.Get(), 10);
}

TEST_F(ProviderTest, HoldsBackAStartUpOptionAndHidesASecret) {
  const auto& port = Define("t_port", 80, {.mutability = Mutability::kStartup});
  Define<std::string>("t_token", "", {.secret = true});
  EXPECT_EQ(port.Get(), 80);
  const knobs::Outcome outcome =
      Registry()
          .Provide({.name = "p",
                    .values = {{"t_port", "81"}, {"t_token", "hunter2"}}})
          .value();
  EXPECT_THAT(outcome.needs_restart, ElementsAre("t_port"));
  EXPECT_THAT(Changes(outcome), ElementsAre("t_token: <secret> -> <secret>"));
  EXPECT_EQ(port.Get(), 80);
}

}  // namespace
}  // namespace test
