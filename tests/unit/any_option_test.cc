// Options whose type is known at run time, and what else a binding needs.

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "absl/flags/flag.h"
#include "support.h"

ABSL_FLAG(int, any_retries, 3, "Tries after the first.");
ABSL_FLAG(test::Strings, any_hosts, {"a,b"}, "");

namespace test {
namespace {

using knobs::AnyOption;
using knobs::AnyOverride;
using knobs::Dynamic;

TEST(DynamicTest, ConvertsFromValuesToTheFormOfADump) {
  using Kind = Dynamic::Kind;
  const auto expect = [](const Dynamic& value, Kind kind, const char* json) {
    EXPECT_EQ(value.kind(), kind) << json;
    EXPECT_EQ(value.ToJson(), json);
  };
  expect({}, Kind::kNull, "null");
  expect(std::optional<int>(), Kind::kNull, "null");
  expect(true, Kind::kBool, "true");
  expect(std::optional<int>(-3), Kind::kInteger, "-3");
  expect(UINT64_MAX, Kind::kInteger, "18446744073709551615");
  expect(1.0, Kind::kDouble, "1.0");
  expect(-std::numeric_limits<double>::infinity(), Kind::kDouble, R"("-inf")");
  expect("\xc3\xa9\n\xff", Kind::kString, R"("\u00e9\n\ufffd")");
  expect(absl::Seconds(90), Kind::kString, R"("1m30s")");
  expect(Endpoint(), Kind::kString, R"("localhost:80")");
  expect(std::vector<bool>{true, false}, Kind::kList, "[true,false]");
  expect(Dynamic::List{1, "a", nullptr}, Kind::kList, R"([1,"a",null])");
  expect(knobs::Map<Strings>{{"b", {"x"}}, {"a", {}}}, Kind::kMap,
         R"({"a":[],"b":["x"]})");
}

TEST(DynamicTest, GivesAValueBackOnlyIfItFits) {
  EXPECT_EQ(Dynamic(255).As<uint8_t>(), 255);
  EXPECT_EQ(Dynamic(256).As<uint8_t>(), std::nullopt);
  EXPECT_EQ(Dynamic(-1).As<uint64_t>(), std::nullopt);
  EXPECT_EQ(Dynamic(INT64_MIN).As<int64_t>(), INT64_MIN);
  EXPECT_EQ(Dynamic(UINT64_MAX).As<uint64_t>(), UINT64_MAX);
  EXPECT_EQ(Dynamic(UINT64_MAX).As<int64_t>(), std::nullopt);
  EXPECT_EQ(Dynamic(2).As<double>(), 2.0);
  EXPECT_EQ(Dynamic(2.0).As<int>(), std::nullopt);
  EXPECT_EQ(Dynamic(1).As<bool>(), std::nullopt);
  EXPECT_EQ(Dynamic("1").As<int>(), std::nullopt);
  const std::string bytes("\0\xff", 2);
  EXPECT_EQ(Dynamic(bytes).As<std::string>(), bytes);
  EXPECT_EQ(Dynamic("a").list(), nullptr);
  EXPECT_EQ(Dynamic(Dynamic::List()).map(), nullptr);
}

TEST(DynamicTest, ComparesKindsAndContents) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(Dynamic(uint64_t{1}), Dynamic(int8_t{1}));
  EXPECT_EQ(Dynamic(nan), Dynamic(nan));
  EXPECT_EQ(Dynamic(Strings{"a"}), Dynamic(Dynamic::List{"a"}));
  const Dynamic::List all = {nullptr,
                             false,
                             0,
                             0.0,
                             -0.0,
                             "",
                             -1,
                             UINT64_MAX,
                             Dynamic::List(),
                             Dynamic::Map(),
                             Strings{"a,b"},
                             Strings{"a", "b"},
                             Dynamic::Map{{"a", 1}},
                             Dynamic::Map{{"a", 2}}};
  for (const Dynamic& one : all)
    EXPECT_EQ(std::count(all.begin(), all.end(), one), 1) << one;
}

class AnyOptionTest : public KnobsTest {
 protected:
  static AnyOption Find(std::string_view name) {
    return Registry().Find(name).value();
  }

  Option<int>& n = Define("t_n", 1, {.min = 0, .max = 9});
  const AnyOption any = Find("t_n");
};

TEST_F(AnyOptionTest, IsFoundByNameOrAlias) {
  EXPECT_EQ(any.name(), "t_n");
  EXPECT_EQ(any.Info().type, "int32");
  EXPECT_EQ(any.Info().max, "9");
  EXPECT_EQ(any.As<int>(), &n);
  EXPECT_EQ(any.As<int64_t>(), nullptr);
  EXPECT_EQ(AnyOption(n).As<int>(), &n);
  Define("t_threads", 0, {.aliases = {"t_workers"}});
  StderrOf([] { EXPECT_EQ(Find("t_workers").name(), "t_threads"); });
  EXPECT_ERROR(Registry().Find("t_thread"), kNotFound, "t_threads");
}

TEST_F(AnyOptionTest, DoesWhatAnOptionDoes) {
  Dynamic::List heard;
  const knobs::Subscription watch =
      any.OnChange([&](const Dynamic& value) { heard.push_back(value); });
  ASSERT_OK(any.SetDefault(2));
  ASSERT_OK(any.Set(3));
  EXPECT_EQ(n.Get(), 3);
  {
    const Override guard(n, 4);
    EXPECT_EQ(any.Get().value(), 4);
    EXPECT_EQ(any.GetGlobal().value(), 3);
    EXPECT_EQ(any.Explain().winner.source, knobs::Source::kOverride);
  }
  ASSERT_OK(any.Reset());
  EXPECT_THAT(heard, ElementsAre(1, 2, 3, 2));
}

TEST_F(AnyOptionTest, EveryKindOfValueComesBackAsItWasSet) {
  Define("t_bool", false);
  Define<uint64_t>("t_big", 0);
  Define("t_double", 0.0);
  Define<std::string>("t_text", "");
  Define("t_wait", absl::Seconds(1));
  Define("t_peer", Endpoint());
  DefineColor("t_color");
  Define<std::optional<int>>("t_maybe", 1);
  Define<Strings>("t_list", {});
  Define<knobs::Map<int>>("t_map", {});
  const Dynamic::Map values = {
      {"t_bool", true},
      {"t_big", UINT64_MAX},
      {"t_double", std::numeric_limits<double>::quiet_NaN()},
      {"t_text", std::string(" \0\xff", 3)},
      {"t_wait", "1m30s"},
      {"t_peer", "db:5432"},
      {"t_color", "blue"},
      {"t_maybe", nullptr},
      {"t_list", Strings{"a,b", "", " c"}},
      {"t_map", knobs::Map<int>{{"a=b", 1}}}};
  for (const auto& [name, value] : values) {
    EXPECT_OK(Find(name).Set(value));
    EXPECT_EQ(Find(name).Get().value(), value);
    EXPECT_EQ(Find(name).Explain().winner.data, value);
  }
  ASSERT_OK(Find("t_double").Set(2));
  EXPECT_EQ(Find("t_double").Get().value(), 2.0);
}

TEST_F(AnyOptionTest, RefusesAValueOfAnotherKindOrOutOfRange) {
  for (const Dynamic& bad :
       Dynamic::List{10, UINT64_MAX, 1.5, true, "2", nullptr,
                     std::vector<int>{2}, Dynamic::Map{{"a", 2}}}) {
    SCOPED_TRACE(bad.ToJson());
    EXPECT_ERROR(any.Set(bad), kInvalidArgument, "t_n");
    EXPECT_ERROR(any.SetDefault(bad), kInvalidArgument, "t_n");
    EXPECT_ERROR(any.Override(bad), kInvalidArgument, "t_n");
    EXPECT_ERROR(Context().With(any, bad), kInvalidArgument, "t_n");
  }
  EXPECT_EQ(n.Get(), 1);
  const AnyOption list(Define<std::vector<int>>("t_list", {}));
  EXPECT_ERROR(list.Set(Dynamic::List{1, "a"}), kInvalidArgument, "t_list");
  EXPECT_ERROR(list.Set(Dynamic::List{1, Dynamic::List{2, 3}}),
               kInvalidArgument, "t_list");
}

TEST_F(AnyOptionTest, ReturnsAnErrorWhereAnOptionAborts) {
  const AnyOption fixed(
      Define("t_fixed", 0, {.mutability = Mutability::kProcess}));
  EXPECT_ERROR(fixed.Override(1), kFailedPrecondition, "t_fixed");
  const ScopedEnv bad("T_N", "many");
  EXPECT_ERROR(any.Get(), kInvalidArgument, "T_N");
  EXPECT_ERROR(any.GetGlobal(), kInvalidArgument, "T_N");
  EXPECT_THAT(any.Explain().winner.error, HasSubstr("many"));
  Dynamic::List heard;
  const knobs::Subscription watch =
      any.OnChange([&](const Dynamic& value) { heard.push_back(value); });
  ASSERT_OK(any.Set(2));
  EXPECT_THAT(heard, ElementsAre(2));
}

TEST_F(AnyOptionTest, GetFreezesAStartUpOptionAndExplainDoesNot) {
  const AnyOption port(
      Define("t_port", 80, {.mutability = Mutability::kStartup}));
  EXPECT_EQ(port.Explain().winner.data, 80);
  ASSERT_OK(port.Set(81));
  EXPECT_EQ(port.Get().value(), 81);
  EXPECT_ERROR(port.Set(82), kFailedPrecondition, "start-up");
}

TEST_F(AnyOptionTest, OnlyGetGivesASecret) {
  const AnyOption token(Define<std::string>("t_token", "", {.secret = true}));
  ASSERT_OK(token.Set("hunter2"));
  EXPECT_EQ(token.Get().value(), "hunter2");
  EXPECT_EQ(token.Explain().winner.data, nullptr);
  EXPECT_THAT(token.Explain().ToString(), Not(HasSubstr("hunter2")));
  const absl::Status refused = token.Set(Strings{"hunter2"});
  EXPECT_ERROR(refused, kInvalidArgument, "t_token");
  EXPECT_THAT(Describe(refused), Not(HasSubstr("hunter2")));
}

TEST_F(AnyOptionTest, AnOriginReplacesTheLineOfCode) {
  const auto origin = [this] { return any.Explain().winner.origin; };
  const auto line = [](int i) {
    return "a/train.py:" + std::to_string(100 + i);
  };
  ASSERT_OK(any.SetDefault(2, line(1)));
  EXPECT_EQ(origin(), line(1));
  ASSERT_OK(any.Set(3));
  EXPECT_THAT(origin(), HasSubstr("any_option_test.cc:"));
  ASSERT_OK(any.Set(4, line(2)));
  EXPECT_EQ(origin(), line(2));
  EXPECT_ERROR(any.Set(10, line(3)), kInvalidArgument, line(3));
  EXPECT_ERROR(any.Override(10, line(4)), kInvalidArgument, line(4));

  const auto transaction = knobs::Transaction().Set(any, 5, line(5));
  ASSERT_OK(Registry().Commit(transaction));
  EXPECT_EQ(origin(), line(5));
  const AnyOverride guard = any.Override(6, line(6)).value();
  EXPECT_EQ(origin(), line(6));
  const knobs::ScopedContext captured(Context::Current());
  EXPECT_EQ(origin(), line(6));
  const knobs::ScopedContext scope(Context().With(any, 7, line(7)).value());
  EXPECT_EQ(origin(), line(7));
}

TEST_F(AnyOptionTest, WorksInTransactionsContextsAndSnapshots) {
  const AnyOption list(Define<Strings>("t_list", {}));
  const knobs::Values before = Registry().Snapshot();
  const auto commit = [&](int number) {
    return Registry().Commit(
        knobs::Transaction().Set(list, Strings{"a", "b"}).Set(any, number));
  };
  EXPECT_ERROR(commit(10), kInvalidArgument, "t_n");
  EXPECT_EQ(list.Get().value(), Strings());
  ASSERT_OK(commit(2));
  EXPECT_EQ(before.Get(any), 1);
  EXPECT_EQ(before.Get(list), Strings());

  const Context context = Context().With(any, 3).value();
  EXPECT_EQ(context.Get(n), 3);
  const knobs::ScopedContext scope(context);
  EXPECT_EQ(Registry().Snapshot().Get(any), 3);
  EXPECT_EQ(Registry().Snapshot().Get(list), (Strings{"a", "b"}));
}

TEST_F(AnyOptionTest, WorksForAnAdoptedFlag) {
  ExpectInChild([this] {
    EXPECT_ERROR(Registry().Find("any_retries"), kNotFound);
    ASSERT_OK(knobs::AdoptAbslFlags());
    const AnyOption retries = Find("any_retries");
    EXPECT_TRUE(retries.Info().adopted);
    EXPECT_EQ(retries.As<int>(), nullptr);
    EXPECT_EQ(Find("any_hosts").Get().value(), Strings{"a,b"});
    Dynamic::List heard;
    const knobs::Subscription watch =
        retries.OnChange([&](const Dynamic& value) { heard.push_back(value); });

    ASSERT_OK(retries.Set(4, "train.py:12"));
    EXPECT_EQ(absl::GetFlag(FLAGS_any_retries), 4);
    EXPECT_EQ(retries.Explain().winner.origin, "train.py:12");
    const knobs::Values before = Registry().Snapshot();
    ASSERT_OK(
        Registry().Commit(knobs::Transaction().Set(retries, 5).Set(n, 2)));
    EXPECT_EQ(absl::GetFlag(FLAGS_any_retries), 5);
    EXPECT_EQ(before.Get(retries), 4);
    ASSERT_OK(retries.Reset());
    EXPECT_THAT(heard, ElementsAre(3, 4, 5, 3));
    absl::SetFlag(&FLAGS_any_retries, 6);
    EXPECT_EQ(retries.Get().value(), 6);

    EXPECT_ERROR(retries.Set(1.5), kInvalidArgument, "any_retries");
    EXPECT_ERROR(retries.Override(1), kFailedPrecondition, "any_retries");
    EXPECT_ERROR(Context().With(retries, 1), kFailedPrecondition);
  });
}

using AnyOverrideTest = AnyOptionTest;

TEST_F(AnyOverrideTest, GuardsEndInAnyOrderOnAnyThread) {
  auto& text = Define<std::string>("t_text", "1");
  for (const bool elsewhere : {false, true}) {
    std::array<size_t, 3> order = {0, 1, 2};
    do {
      std::array<std::vector<AnyOverride>, 3> guards;
      for (size_t i = 0; i < guards.size(); ++i) {
        guards[i].push_back(any.Override(i + 2).value());
        guards[i].push_back(
            AnyOption(text).Override(std::to_string(i + 2)).value());
      }
      for (const size_t ending : order) {
        const auto end = [&](size_t /*thread*/) { guards[ending].clear(); };
        elsewhere ? OnThreads(1, end) : end(0);
        int newest = 1;
        for (size_t i = 0; i < guards.size(); ++i) {
          if (!guards[i].empty()) newest = static_cast<int>(i) + 2;
        }
        EXPECT_EQ(n.Get(), newest);
        EXPECT_EQ(text.Get(), std::to_string(newest));
      }
    } while (std::next_permutation(order.begin(), order.end()));
  }
}

TEST_F(AnyOverrideTest, MovesAndMixesWithOtherGuards) {
  AnyOverride first = any.Override(2).value();
  AnyOverride moved = std::move(first);
  first = {};
  EXPECT_EQ(n.Get(), 2);
  OnThreads(1, [&](size_t /*thread*/) { EXPECT_EQ(n.Get(), 1); });
  moved = any.Override(3).value();
  const Context captured = Context::Current();
  {
    const Override typed(n, 4);
    const knobs::ScopedContext scope(Context{});
    OnThreads(1, [&](size_t /*thread*/) { moved = {}; });
    EXPECT_EQ(n.Get(), 1);
  }
  EXPECT_EQ(n.Get(), 1);
  EXPECT_EQ(Context::Current().ToString(), Context().ToString());
  EXPECT_EQ(captured.Get(n), 3);
}

TEST_F(AnyOverrideTest, TheFingerprintFollowsAnEndOnAnotherThread) {
  const AnyOption mode(Define("t_mode", 0, {.in_fingerprint = true}));
  const uint64_t plain = knobs::Fingerprint();
  AnyOverride guard = mode.Override(1).value();
  EXPECT_NE(knobs::Fingerprint(), plain);
  OnThreads(1, [&](size_t /*thread*/) { guard = {}; });
  EXPECT_EQ(knobs::Fingerprint(), plain);
}

TEST_F(AnyOverrideTest, MayOutliveItsThread) {
  AnyOverride guard;
  OnThreads(1, [&](size_t /*thread*/) { guard = any.Override(2).value(); });
  OnThreads(1, [&](size_t /*thread*/) {
    EXPECT_EQ(n.Get(), 1);
    const Override own(n, 3);
    guard = {};
    EXPECT_EQ(n.Get(), 3);
  });
}

TEST_F(AnyOverrideTest, MayEndWhileItsThreadReads) {
  auto& text = Define<std::string>("t_text", "plain");
  const std::string value(100, 'x');
  std::vector<AnyOverride> guards(200);
  for (AnyOverride& guard : guards)
    guard = AnyOption(text).Override(value).value();
  std::thread collector([&] { guards.clear(); });
  std::string seen = value;
  while (seen == value) {
    const Override own(n, 2);
    seen = Context::Current().Get(text);
  }
  collector.join();
  EXPECT_EQ(seen, "plain");
  EXPECT_EQ(text.Get(), "plain");
}

using WarningHandlerTest = AnyOptionTest;

TEST_F(WarningHandlerTest, TakesThePlaceOfStderrUntilItIsRemoved) {
  auto& first = Define("t_first", 0, {.deprecated = "Use t_n."});
  auto& second = Define("t_second", 0, {.deprecated = "Do without."});
  Strings warnings;
  knobs::SetWarningHandler(
      [&](std::string_view warning) { warnings.emplace_back(warning); });
  EXPECT_EQ(StderrOf([&] { EXPECT_OK(first.Set(1)); }), "");
  knobs::SetWarningHandler(nullptr);
  EXPECT_THAT(StderrOf([&] { EXPECT_OK(second.Set(1)); }),
              HasSubstr("Do without."));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("Use t_n.")));
}

// A handler in Python waits for the interpreter's lock, whose holder may be
// about to set an option.
TEST_F(WarningHandlerTest, IsCalledWithNoLockHeld) {
  const auto define_old = [](const char* name) -> Option<int>& {
    return Define(name, 0, {.deprecated = "Use t_n."});
  };
  ExpectInChild([&] {
    int warnings = 0;
    knobs::SetWarningHandler([&](std::string_view /*warning*/) {
      ++warnings;
      OnThreads(1, [&](size_t /*thread*/) { EXPECT_OK(n.Set(warnings)); });
    });
    EXPECT_OK(define_old("t_set").Set(1));
    define_old("t_file");
    EXPECT_OK(knobs::LoadFile(Write("a.env", "T_FILE=1")));
    setenv("T_READ", "1", 1);
    EXPECT_EQ(define_old("t_read").Get(), 1);
    EXPECT_EQ(define_old("t_reloaded").Get(), 0);
    setenv("T_RELOADED", "1", 1);
    EXPECT_OK(Registry().ReloadEnv());
    EXPECT_EQ(n.Get(), 4);
  });
}

class RequiredTest : public KnobsTest {
 protected:
  Option<int>& shard = Define("t_shard", 0, {.required = true});
};

TEST_F(RequiredTest, StartUpFailsNamingTheFlagAndTheVariable) {
  Define("t_zone", 0, {.env = "", .required = true});
  const absl::Status status = Registry().Validate();
  EXPECT_ERROR(status, kInvalidArgument, "--t_shard", "T_SHARD", "--t_zone");
  EXPECT_THAT(Describe(status), Not(HasSubstr("T_ZONE")));
  EXPECT_ERROR(ParseKnown({"--t_zone=1"}), kInvalidArgument, "--t_shard");
  EXPECT_OK(ParseKnown({"--t_zone=0", "--t_shard=0"}));
}

TEST_F(RequiredTest, AnySourceWillDoButAnOverrideWillNot) {
  const auto validates = [](const std::function<absl::Status()>& give) {
    const ConfigSaver saver;
    EXPECT_OK(give());
    return Registry().Validate().ok();
  };
  EXPECT_TRUE(validates([&] { return shard.Set(0); }));
  EXPECT_TRUE(
      validates([&] { return knobs::LoadFile(Write("a.env", "T_SHARD=0")); }));
  EXPECT_TRUE(validates([] {
    return Registry()
        .Provide({"p", knobs::Rank::kLive, {{"t_shard", "0"}}})
        .status();
  }));
  const Override guard(shard, 1);
  EXPECT_FALSE(Registry().Validate().ok());
  const ScopedEnv variable("T_SHARD", "0");
  EXPECT_OK(Registry().Validate());
}

TEST_F(RequiredTest, TheLastValueCannotBeTakenAway) {
  ASSERT_OK(knobs::LoadFile(Write("a.env", "T_SHARD=1")));
  ASSERT_OK(shard.Set(2));
  ASSERT_OK(shard.Reset());
  EXPECT_ERROR(knobs::UnloadFile(Path("a.env")), kInvalidArgument, "required");
  Write("a.env", "# Nothing.");
  EXPECT_ERROR(knobs::ReloadFiles(), kInvalidArgument, "required");
  EXPECT_EQ(shard.Get(), 1);
}

TEST_F(RequiredTest, HelpSaysSoAndNeedsNoValue) {
  const auto run = [](const Strings& arguments) {
    return RunInChild([&] {
      Argv line(arguments);
      knobs::ParseCommandLine(line.argc(), line.argv());
    });
  };
  EXPECT_TRUE(InfoOf("t_shard").required);
  EXPECT_THAT(run({"--help"}).out, HasPattern("[Rr]equired"));
  EXPECT_EQ(run({"--knobs_print=help"}).status, 0);
  const Outcome missing = run({});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.err, HasSubstr("t_shard is required"));
}

TEST(DynamicFromJsonTest, ReadsWhatToJsonWritesAndQuotesNoValue) {
  using knobs::Dynamic;
  const Dynamic value = Dynamic::Map{
      {"a", Dynamic::List{1, -2.5, UINT64_MAX, nullptr, true, "1"}}};
  EXPECT_EQ(Dynamic::FromJson(value.ToJson()).value(), value);
  EXPECT_EQ(Dynamic::FromJson("\xef\xbb\xbf[1, /* two */ 2,]").value(),
            Dynamic(std::vector<int>{1, 2}));
  for (const char* bad : {"{\"a\": 1,\n\"a\": \"hunter2\"}", "[1,\nhunter2]"}) {
    const absl::Status error = Dynamic::FromJson(bad).status();
    EXPECT_ERROR(error, kInvalidArgument, "line 2");
    EXPECT_THAT(Describe(error), Not(HasSubstr("hunter")));
  }
}

using SchedulingTest = KnobsTest;

TEST_F(SchedulingTest, AGuardThatHasEndedCanBeRepeatedOnAnyThread) {
  int checks = 0;
  Option<int>& n =
      Define("t_n", 1,
             {.check = [&](int /*n*/) { return ++checks, absl::OkStatus(); }});
  knobs::AnyOverride guard = knobs::AnyOption(n).Override(2).value();
  const int checks_before = checks;
  guard.End();
  guard.End();
  EXPECT_EQ(n.Get(), 1);
  OnThreads(1, [&](size_t /*i*/) {
    const knobs::AnyOverride again = guard.Repeat();
    EXPECT_EQ(n.Get(), 2);
  });
  EXPECT_EQ(n.Get(), 1);
  EXPECT_EQ(checks, checks_before);
}

TEST_F(SchedulingTest, LaterGuardsAreCheckedAndNamedAsTheFirstIs) {
  const knobs::AnyOption n(Define<int16_t>("t_n", 1, {.min = -5}));
  const knobs::AnyOption real(Define("t_real", 0.5, {.min = 0}));
  for (const char* origin : {"a.py:1", "a.py:1", "a.py:2"}) {
    for (const knobs::Dynamic& bad :
         knobs::Dynamic::List{-6, 40'000, true, 1.0})
      EXPECT_FALSE(n.Override(bad, origin).ok());
    for (const knobs::Dynamic& bad : knobs::Dynamic::List{-1.0, NAN, true})
      EXPECT_FALSE(real.Override(bad, origin).ok());
    const knobs::AnyOverride one = n.Override(-5, origin).value();
    const knobs::AnyOverride other = real.Override(2.5, origin).value();
    EXPECT_EQ(n.Get().value(), -5);
    EXPECT_EQ(real.Get().value(), 2.5);
    EXPECT_EQ(n.GetGlobal().value(), 1);
    EXPECT_EQ(n.Explain().winner.origin, origin);
  }
}

TEST_F(SchedulingTest, TheWaitHookGoesAroundAWaitForACheck) {
  static std::atomic<bool> is_waiting;
  is_waiting = false;
  Event checking;
  Option<int>& n = Define("t_n", 1, {.check = [&](int value) {
                            if (value == 2) checking.Raise();
                            while (value == 2 && !is_waiting)
                              std::this_thread::yield();
                            return absl::OkStatus();
                          }});
  knobs::SetWaitHook([](const std::function<void()>& wait) {
    is_waiting = true;
    wait();
  });
  OnThreads(2, [&](size_t i) {
    if (i == 1) checking.Await();
    EXPECT_OK(n.Set(i == 0 ? 2 : 3));
  });
  knobs::SetWaitHook(nullptr);
  EXPECT_EQ(n.Get(), 3);
}

}  // namespace
}  // namespace test
