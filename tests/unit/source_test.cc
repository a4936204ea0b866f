// What all sources share: the rules for keys, the retry and the status.

#include "absl/flags/flag.h"
#include "absl/time/time.h"
#include "support.h"

ABSL_FLAG(int, so_limit, 10, "");

namespace test {
namespace {

class SourceTest : public KnobsTest {
 protected:
  using Rank = knobs::Rank;

  static Strings Names() {
    Strings names;
    for (const knobs::SourceInfo& source : Registry().Sources())
      names.push_back(source.name);
    return names;
  }

  static knobs::SourceInfo Info(const std::string& name) {
    for (const knobs::SourceInfo& source : Registry().Sources()) {
      if (source.name == name) return source;
    }
    ADD_FAILURE() << name << " is no source";
    return {};
  }

  static Strings HeldBack() {
    return Changes({Registry().NeedsRestart(), {}, {}});
  }

  // These two are the provider "p".
  static absl::StatusOr<knobs::Outcome> Give(const knobs::KeysAndTexts& values,
                                             bool retry = false) {
    return Registry().Provide({.name = "p", .values = values, .retry = retry});
  }
  static absl::StatusOr<knobs::Outcome> Amend(const knobs::KeysAndTexts& values,
                                              const Strings& removed = {},
                                              bool retry = false) {
    return Registry().Provide({.name = "p",
                               .values = values,
                               .ignore_unknown = true,
                               .partial = true,
                               .removed = removed,
                               .retry = retry});
  }

  absl::Status Load(const std::string& name, const std::string& text) const {
    return knobs::LoadFile(Write(name, text), {.ignore_unknown = true});
  }
  absl::StatusOr<knobs::Outcome> Reload(const std::string& name,
                                        const std::string& text) const {
    Write(name, text);
    return knobs::ReloadFiles();
  }

  knobs::Subscription AtMostHigh(const Option<int>& option) const {
    const auto rule = [this, &option](const knobs::Values& v) {
      return v.Get(option) <= v.Get(high)
                 ? absl::OkStatus()
                 : absl::InvalidArgumentError("above t_high");
    };
    return Registry().AddRule("order", rule).value();
  }

  Option<int>& low = Define("t_low", 1);
  Option<int>& high = Define("t_high", 10);
  Option<int>& port = Define("t_port", 2, {.mutability = Mutability::kStartup});
};

TEST_F(SourceTest, NestedKeysCountWhenUnknownOnesAreSkipped) {
  ASSERT_OK(Load("a.json", R"({"t": {"low": 2, "zebra": 3}, "other": 4})"));
  EXPECT_EQ(low.Get(), 2);
  EXPECT_THAT(Info(Path("a.json")).ignored, ElementsAre("t.zebra", "other"));
}

TEST_F(SourceTest, ALateOptionTakesASkippedKeyOfEveryKindOfSource) {
  ASSERT_OK(Load("a.json", R"({"late": {"json": 1, "map": {"k": 5}}})"));
  ASSERT_OK(Load("a.env", "LATE_ENV=2"));
  std::filesystem::create_directory(Path("d"));
  Write("d/late_directory", "3");
  ASSERT_OK(knobs::LoadFile(Path("d"), {.ignore_unknown = true}));
  ASSERT_OK(Amend({{"late.provider", "4"}}));

  EXPECT_EQ(Define("late_json", 0).Get(), 1);
  EXPECT_EQ(Define("late_env", 0).Get(), 2);
  EXPECT_EQ(Define("late_directory", 0).Get(), 3);
  EXPECT_EQ(Define("late_provider", 0).Get(), 4);
  EXPECT_EQ(Define<knobs::Map<int>>("late_map", {}).Get(),
            (knobs::Map<int>{{"k", 5}}));
  for (const knobs::SourceInfo& source : Registry().Sources())
    EXPECT_THAT(source.ignored, ElementsAre()) << source.name;
}

TEST_F(SourceTest, ALateOptionsValuesKeepTheirRanksAndCanBeWithdrawn) {
  ASSERT_OK(Amend({{"late_n", "1"}}));
  ASSERT_OK(Load("a.json", R"({"late_n": 2})"));
  const auto& late = Define("late_n", 0);
  EXPECT_EQ(late.Get(), 2);
  ASSERT_OK(knobs::UnloadFile(Path("a.json")));
  EXPECT_EQ(late.Get(), 1);
  ASSERT_OK(Amend({}, {"late_n"}));
  EXPECT_EQ(late.Get(), 0);
}

TEST_F(SourceTest, ALateOptionDoesNotTakeAKeyThatHasGone) {
  ASSERT_OK(Amend({{"late_n", "1"}, {"late_m", "2"}}));
  ASSERT_OK(Amend({{"late_m", "3"}}, {"late_n"}));
  EXPECT_THAT(Info("p").ignored, ElementsAre("late_m"));
  EXPECT_EQ(Define("late_n", 0).Get(), 0);
  EXPECT_EQ(Define("late_m", 0).Get(), 3);
}

TEST_F(SourceTest, ABadValueForALateOptionIsItsSourcesError) {
  ASSERT_OK(Load("a.json", R"({"late_n": "many"})"));
  EXPECT_THAT(StderrOf([] { EXPECT_EQ(Define("late_n", 5).Get(), 5); }),
              HasSubstr("many"));
  EXPECT_ERROR(Info(Path("a.json")).error, kInvalidArgument, "late_n", "many");
  ASSERT_OK(Reload("a.json", R"({"late_n": 6})"));
  EXPECT_EQ(TextOf("late_n"), "6");
  EXPECT_OK(Info(Path("a.json")).error);
}

TEST_F(SourceTest, ContentThatLackedAnOptionIsAppliedOnceItIsDefined) {
  EXPECT_ERROR(Give({{"t_low", "2"}, {"late_n", "3"}}, /*retry=*/true),
               kNotFound, "late_n");
  EXPECT_EQ(Define("late_n", 0).Get(), 3);
  EXPECT_EQ(low.Get(), 2);
  EXPECT_OK(Info("p").error);
}

TEST_F(SourceTest, NeedsRestartListsWhatIsHeldBackUntilItIsTakenBack) {
  ASSERT_OK(Load("a.env", "T_PORT=3"));
  EXPECT_EQ(port.Get(), 3);
  EXPECT_THAT(HeldBack(), ElementsAre());
  ASSERT_OK(Reload("a.env", "T_PORT=4\nT_LOW=5"));
  EXPECT_EQ(port.Get(), 3);
  EXPECT_EQ(low.Get(), 5);
  ASSERT_THAT(HeldBack(), ElementsAre("t_port: 3 -> 4"));
  EXPECT_THAT(Registry().NeedsRestart()[0].origin, HasSubstr(Path("a.env")));
  ASSERT_OK(Reload("a.env", "T_LOW=5"));
  EXPECT_THAT(HeldBack(), ElementsAre("t_port: 3 -> 2"));
  ASSERT_OK(Reload("a.env", "T_PORT=3"));
  EXPECT_THAT(HeldBack(), ElementsAre());
}

TEST_F(SourceTest, NeedsRestartNamesTheActorAndHidesASecret) {
  const auto& key = Define<std::string>(
      "t_key", "old", {.mutability = Mutability::kStartup, .secret = true});
  EXPECT_EQ(key.Get(), "old");
  ASSERT_OK(Registry().Provide(
      {.name = "p", .values = {{"t_key", "hunter2"}}, .actor = "ops"}));
  ASSERT_THAT(HeldBack(), ElementsAre("t_key: <secret> -> <secret>"));
  EXPECT_EQ(Registry().NeedsRestart()[0].actor, "ops");
}

TEST_F(SourceTest, RulesHoldForTheValuesThatARestartWouldGive) {
  ASSERT_OK(Load("a.env", "T_PORT=3"));
  EXPECT_EQ(port.Get(), 3);
  const knobs::Subscription rule = AtMostHigh(port);
  EXPECT_ERROR(Reload("a.env", "T_PORT=11"), kInvalidArgument,
               "after a restart", "above t_high", "t_port = 11");
  EXPECT_THAT(HeldBack(), ElementsAre());
  ASSERT_OK(Reload("a.env", "T_PORT=9"));
  EXPECT_ERROR(high.Set(8), kInvalidArgument, "after a restart");
  EXPECT_EQ(high.Get(), 10);
}

TEST_F(SourceTest, ARefusedReloadIsAppliedOnceASetMakesItValid) {
  const knobs::Subscription rule = AtMostHigh(low);
  ASSERT_OK(Load("a.env", "T_LOW=2"));
  EXPECT_ERROR(Reload("a.env", "T_LOW=20"), kInvalidArgument, "above t_high");
  ASSERT_OK(high.Set(15));
  EXPECT_EQ(low.Get(), 2);
  EXPECT_ERROR(Info(Path("a.env")).error, kInvalidArgument, "above t_high");
  ASSERT_OK(high.Set(30));
  EXPECT_EQ(low.Get(), 20);
  EXPECT_OK(Info(Path("a.env")).error);
}

TEST_F(SourceTest, ARefusedReloadWaitsForACommitAfterTheRuleEnds) {
  ASSERT_OK(Load("a.env", "T_LOW=2"));
  {
    const knobs::Subscription rule = AtMostHigh(low);
    EXPECT_FALSE(Reload("a.env", "T_LOW=20").ok());
  }
  // A program that is shutting down ends its rules too.
  EXPECT_EQ(low.Get(), 2);
  ASSERT_OK(Registry().Validate());
  EXPECT_EQ(low.Get(), 20);
  EXPECT_OK(Info(Path("a.env")).error);
}

TEST_F(SourceTest, ARefusedReloadIsForgottenWhenTheFileIsPutBack) {
  const knobs::Subscription rule = AtMostHigh(low);
  ASSERT_OK(Load("a.env", "T_LOW=2"));
  EXPECT_FALSE(Reload("a.env", "T_LOW=20").ok());
  ASSERT_OK(Reload("a.env", "T_LOW=2"));
  EXPECT_OK(Info(Path("a.env")).error);
  ASSERT_OK(high.Set(30));
  EXPECT_EQ(low.Get(), 2);
}

TEST_F(SourceTest, AGoodFileIsAppliedOnceTheBadOneIsUnloaded) {
  ASSERT_OK(Load("a.env", "T_LOW=2"));
  ASSERT_OK(Load("b.env", "T_HIGH=20"));
  Write("a.env", "T_LOW=3");
  EXPECT_FALSE(Reload("b.env", "T_HIGH=many").ok());
  EXPECT_EQ(low.Get(), 2);
  ASSERT_OK(knobs::UnloadFile(Path("b.env")));
  EXPECT_EQ(low.Get(), 3);
  EXPECT_OK(Info(Path("a.env")).error);
}

TEST_F(SourceTest, ASecretRotatesWhileAConfigFileIsBad) {
  const auto& token = Define<std::string>("t_token", "", {.secret = true});
  const ScopedEnv file("T_TOKEN_FILE", Write("token", "first"));
  EXPECT_EQ(token.Get(), "first");
  ASSERT_OK(Load("a.env", "T_LOW=2"));
  Write("token", "second");
  EXPECT_ERROR(Reload("a.env", "T_LOW=many"), kInvalidArgument, "many");
  EXPECT_EQ(token.Get(), "second");
  EXPECT_EQ(low.Get(), 2);
  EXPECT_OK(Info(Path("token")).error);
  EXPECT_ERROR(Info(Path("a.env")).error, kInvalidArgument, "many");

  Write("token", "");
  EXPECT_ERROR(Reload("a.env", "T_LOW=3"), kInvalidArgument, "it is empty");
  EXPECT_EQ(token.Get(), "second");
  EXPECT_EQ(low.Get(), 3);
  EXPECT_ERROR(Info(Path("token")).error, kInvalidArgument, "it is empty");
  EXPECT_OK(Info(Path("a.env")).error);
}

TEST_F(SourceTest, ARuleReadsTheProposedValueOfAnAdoptedFlag) {
  ExpectInChild([] {
    ASSERT_OK(knobs::AdoptAbslFlags());
    const knobs::AnyOption limit = Registry().Find("so_limit").value();
    const auto rule = Registry().AddRule("r", [&](const knobs::Values& v) {
      return v.Get(limit).As<int>() > 0 ? absl::OkStatus()
                                        : absl::InvalidArgumentError("no room");
    });
    ASSERT_OK(rule);
    EXPECT_ERROR(Give({{"so_limit", "0"}}), kInvalidArgument, "no room");
    EXPECT_EQ(absl::GetFlag(FLAGS_so_limit), 10);
    absl::SetFlag(&FLAGS_so_limit, 0);  // No rule can refuse this.
    EXPECT_OK(limit.Set(5));
    EXPECT_EQ(absl::GetFlag(FLAGS_so_limit), 5);
  });
}

TEST_F(SourceTest, ALiveValueIsExplainedAsOne) {
  ASSERT_OK(low.Set(2));
  ASSERT_OK(Registry().Provide(
      {.name = "p", .rank = Rank::kLive, .values = {{"t_low", "3"}}}));
  const knobs::Explanation why = Registry().Explain("t_low").value();
  EXPECT_EQ(why.winner.source, knobs::Source::kLive);
  EXPECT_EQ(why.hidden.at(0).source, knobs::Source::kCode);
}

TEST_F(SourceTest, AnAuditRecordTellsListsApart) {
  auto& hosts = Define("t_hosts", Strings{"a,b"});
  std::vector<knobs::Change> audit;
  const knobs::Subscription listener = Registry().OnCommit(
      [&](const std::vector<knobs::Change>& changes) { audit = changes; });
  ASSERT_OK(hosts.Set(Strings{"a", "b"}));
  ASSERT_EQ(audit.size(), 1U);
  EXPECT_NE(audit[0].before, audit[0].after);
}

TEST_F(SourceTest, NothingStaysOfAWithdrawnSource) {
  for (int i = 0; i < 100; ++i) {
    const std::string name = "p" + std::to_string(i);
    ASSERT_OK(Registry().Provide({.name = name,
                                  .values = {{"t_low", "2"}, {"late_n", "3"}},
                                  .ignore_unknown = true}));
    ASSERT_OK(Registry().Provide({.name = name}));
  }
  ASSERT_OK(Load("a.env", "T_LOW=2"));
  ASSERT_OK(knobs::UnloadFile(Path("a.env")));
  EXPECT_FALSE(Load("b.env", "T_LOW=many").ok());
  EXPECT_FALSE(Give({{"t_low", "many"}}).ok());
  EXPECT_THAT(Names(), ElementsAre());
  EXPECT_FALSE(Give({{"t_low", "many"}}, /*retry=*/true).ok());
  ASSERT_OK(Give({}));
  EXPECT_THAT(Names(), ElementsAre());
  EXPECT_THAT(Registry().Explain("t_low")->hidden, ElementsAre());
  EXPECT_EQ(Define("late_n", 0).Get(), 0);
}

TEST_F(SourceTest, AProviderLeavesNothingAtItsOldRank) {
  ASSERT_OK(Registry().Provide({"p", Rank::kPreset, {{"t_low", "2"}}}));
  ASSERT_OK(Registry().Provide({"p", Rank::kLive, {{"t_high", "20"}}}));
  EXPECT_EQ(low.Get(), 1);
  ASSERT_OK(Registry().Provide({"q", Rank::kPreset, {{"t_port", "3"}}}));
  ASSERT_OK(Registry().Provide({"q"}));
  EXPECT_EQ(port.Get(), 2);
}

TEST_F(SourceTest, SourcesAreListedLowestFirst) {
  ASSERT_OK(Registry().Provide(
      {.name = "admin", .rank = Rank::kLive, .values = {{"t_low", "2"}}}));
  const ScopedEnv flags("SOME_FLAGS", "--t_low=3");
  ASSERT_OK(knobs::ReadFlagsFromVariable("SOME_FLAGS"));
  ASSERT_OK(Load("z.env", "T_LOW=4"));
  ASSERT_OK(Give({{"t_low", "5"}}));
  ASSERT_OK(Registry().DefinePreset("unused", {"", {{"t_low", "6"}}}));
  ASSERT_OK(Registry().DefinePreset("quick", {"", {{"t_low", "7"}}}));
  ASSERT_OK(Registry().ApplyPreset("quick"));
  EXPECT_THAT(Names(),
              ElementsAre("quick", Path("z.env"), "p", "SOME_FLAGS", "admin"));
  std::vector<Rank> ranks;
  for (const std::string& name : Names()) ranks.push_back(Info(name).rank);
  EXPECT_THAT(ranks, ElementsAre(Rank::kPreset, Rank::kFile, Rank::kFile,
                                 Rank::kEnvironment, Rank::kLive));
}

TEST_F(SourceTest, AGenerationIsACommitThatChangesTheSourcesValues) {
  ASSERT_OK(Load("a.env", "T_LOW=2"));
  const knobs::SourceInfo first = Info(Path("a.env"));
  EXPECT_EQ(first.generation, 1U);
  EXPECT_GT(first.changed_at, absl::UnixEpoch());
  ASSERT_OK(Reload("a.env", "# The same.\nT_LOW=2"));
  EXPECT_FALSE(Reload("a.env", "T_LOW=many").ok());
  ASSERT_OK(low.Set(9));
  EXPECT_EQ(Info(Path("a.env")).generation, 1U);
  EXPECT_EQ(Info(Path("a.env")).changed_at, first.changed_at);
  ASSERT_OK(Reload("a.env", "T_LOW=3"));  // Hidden, but a change all the same.
  EXPECT_EQ(Info(Path("a.env")).generation, 2U);
}

TEST_F(SourceTest, AProvidersErrorStaysUntilItIsCleared) {
  const absl::Status down = absl::UnavailableError("no answer");
  EXPECT_ERROR(Registry().SetProviderError("p", down), kNotFound, "provider p");
  ASSERT_OK(Give({{"t_low", "2"}}));
  ASSERT_OK(Registry().SetProviderError("p", down));
  EXPECT_EQ(low.Get(), 2);
  ASSERT_OK(Give({{"t_low", "3"}}));
  EXPECT_EQ(Info("p").error, down);
  ASSERT_OK(Registry().SetProviderError("p", absl::OkStatus()));
  EXPECT_OK(Info("p").error);
}

TEST_F(SourceTest, APartialCallChangesOnlyItsKeys) {
  ASSERT_OK(Give({{"t_low", "2"}, {"t_high", "20"}}));
  EXPECT_THAT(Changes(Amend({{"t_low", "3"}}).value()),
              ElementsAre("t_low: 2 -> 3"));
  EXPECT_THAT(Changes(Amend({}).value()), ElementsAre());
  EXPECT_ERROR(Amend({{"t_low", "many"}}, {"t_high"}), kInvalidArgument,
               "many");
  EXPECT_ERROR(Amend({{"t.low", "4"}}), kInvalidArgument, "duplicate");
  EXPECT_THAT(Changes(Amend({}, {"t_high", "t_port", "zebra"}).value()),
              ElementsAre("t_high: 20 -> 10"));
  EXPECT_THAT(Changes(Amend({{"t.low", "4"}}, {"t_low"}).value()),
              ElementsAre("t_low: 3 -> 4"));
  EXPECT_THAT(Changes(Give({{"t_high", "30"}}).value()),
              ElementsAre("t_high: 10 -> 30", "t_low: 4 -> 1"));
}

TEST_F(SourceTest, RefusesACallThatMakesNoSense) {
  ASSERT_OK(Give({{"t_low", "2"}}));
  EXPECT_ERROR(Registry().Provide({.name = "p", .removed = {"t_low"}}),
               kInvalidArgument, ".partial");
  EXPECT_ERROR(
      Registry().Provide({.name = "p", .rank = Rank::kLive, .partial = true}),
      kInvalidArgument, "rank");
  EXPECT_ERROR(Registry().Provide({.name = "p", .rank = Rank::kFlag}),
               kInvalidArgument, "rank");
  EXPECT_EQ(low.Get(), 2);
}

TEST_F(SourceTest, AProviderIsTriedAgainOnlyIfItAsks) {
  const knobs::Subscription rule = AtMostHigh(low);
  ASSERT_OK(Give({{"t_low", "2"}}));
  EXPECT_FALSE(Give({{"t_low", "20"}}).ok());
  EXPECT_OK(Info("p").error);
  ASSERT_OK(high.Set(20));
  EXPECT_EQ(low.Get(), 2);

  EXPECT_FALSE(Give({{"t_low", "30"}}, /*retry=*/true).ok());
  EXPECT_ERROR(Info("p").error, kInvalidArgument, "above t_high");
  ASSERT_OK(high.Set(30));
  EXPECT_EQ(low.Get(), 30);
  EXPECT_OK(Info("p").error);
}

TEST_F(SourceTest, APartialCallAddsToWhatIsWaiting) {
  const knobs::Subscription rule = AtMostHigh(low);
  EXPECT_FALSE(Amend({{"t_low", "20"}}, {}, /*retry=*/true).ok());
  EXPECT_FALSE(Amend({{"t_port", "many"}}, {}, /*retry=*/true).ok());
  EXPECT_THAT(
      Changes(Amend({{"t_high", "30"}}, {"t_port"}, /*retry=*/true).value()),
      ElementsAre("t_high: 10 -> 30", "t_low: 1 -> 20"));
  EXPECT_OK(Info("p").error);
}

TEST_F(SourceTest, AnEmptiedProviderMayKeepItsPlace) {
  ASSERT_OK(Registry().Provide({.name = "p", .values = {{"t_low", "2"}}}));
  ASSERT_OK(Registry().Provide({.name = "p", .keep_place = true}));
  EXPECT_EQ(low.Get(), 1);
  ASSERT_OK(Load("a.env", "T_LOW=3"));
  ASSERT_OK(Registry().Provide({.name = "p", .values = {{"t_low", "2"}}}));
  EXPECT_EQ(low.Get(), 3);
}

TEST_F(SourceTest, ARefusedPartialCallHoldsUpNoOther) {
  EXPECT_FALSE(
      Amend({{"t_port", "many"}, {"t_high", "20"}}, {}, /*retry=*/true).ok());
  ASSERT_OK(Amend({{"t_low", "5"}}, {}, /*retry=*/true));
  EXPECT_EQ(low.Get(), 5);
  EXPECT_EQ(high.Get(), 10);
  EXPECT_ERROR(Info("p").error, kInvalidArgument, "t_port", "many");

  // The repair brings the rest of its call with it, in one commit.
  size_t commits = 0;
  const auto audit = Registry().OnCommit([&](const auto&) { ++commits; });
  ASSERT_OK(Amend({{"t_port", "7"}}, {}, /*retry=*/true));
  EXPECT_EQ(high.Get(), 20);
  EXPECT_EQ(commits, 1U);
  EXPECT_OK(Info("p").error);
}

TEST_F(SourceTest, ALaterValueReplacesARefusedOneOfItsKey) {
  EXPECT_FALSE(
      Amend({{"t_port", "many"}, {"t_high", "20"}}, {}, /*retry=*/true).ok());
  ASSERT_OK(Amend({{"t_high", "30"}}, {}, /*retry=*/true));
  ASSERT_OK(Amend({}, {"t_port"}, /*retry=*/true));
  EXPECT_EQ(high.Get(), 30);
  EXPECT_OK(Info("p").error);
}

TEST_F(SourceTest, ARequiredOptionNeedsNoValidDefault) {
  Option<int>& id = Define("t_id", 0, {.min = 1, .required = true});
  EXPECT_ERROR(Registry().Validate(), kInvalidArgument, "t_id is required");
  EXPECT_FALSE(id.Set(0).ok());
  ASSERT_OK(id.Set(1));
  EXPECT_OK(Registry().Validate());
}

TEST_F(SourceTest, TwoSourcesThatAreValidOnlyTogetherAreAppliedAsOne) {
  const auto rule = Registry().AddRule("r", [this](const knobs::Values& v) {
    return v.Get(high) == 10 * v.Get(low) ? absl::OkStatus()
                                          : absl::InvalidArgumentError("apart");
  });
  ASSERT_OK(Load("a.env", "T_LOW=1"));
  EXPECT_FALSE(Reload("a.env", "T_LOW=2").ok());
  EXPECT_THAT(Changes(Give({{"t_high", "20"}}, /*retry=*/true).value()),
              ElementsAre("t_high: 10 -> 20", "t_low: 1 -> 2"));
  EXPECT_OK(Info(Path("a.env")).error);
}

}  // namespace
}  // namespace test
