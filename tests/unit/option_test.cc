// KNOBS_OPTION, and the members of Option.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <thread>

#include "support.h"

namespace test {
namespace {

KNOBS_OPTION(bool, opt_bool, true, "Help.");
KNOBS_OPTION(int32_t, opt_i32, -4, "Help.");
KNOBS_OPTION(uint32_t, opt_u32, 4, "Help.");
KNOBS_OPTION(int64_t, opt_bytes, 256'000'000, "Help.", .min = 16'000'000);
KNOBS_OPTION(uint64_t, opt_u64, UINT64_MAX, "Help.");
KNOBS_OPTION(float, opt_float, 0.1, "Help.");
KNOBS_OPTION(double, opt_double, 5, "Help.", .min = 0, .max = 10);
KNOBS_OPTION(std::string, opt_string, "text", "Help.");
KNOBS_OPTION(Color, opt_color, Color::kGreen, "Help.",
             .choices = {{"red", Color::kRed}, {"green", Color::kGreen}});
KNOBS_OPTION(absl::Duration, opt_wait, absl::Seconds(2), "Help.");
KNOBS_OPTION(Endpoint, opt_endpoint, Endpoint({"db", 1}), "Help.");
KNOBS_OPTION(std::vector<int>, opt_list, std::vector<int>({1, 2}), "Help.");
KNOBS_OPTION(std::vector<bool>, opt_bits, {}, "Help.");
KNOBS_OPTION(std::optional<std::string>, opt_maybe, std::nullopt, "Help.");
KNOBS_OPTION(std::optional<Strings>, opt_maybe_list, Strings({"a"}), "Help.");

static KNOBS_OPTION(int, opt_static, 3, "Help.");

int evaluations = 0;
KNOBS_OPTION(int, opt_derived, (++evaluations, -opt_i32.Get()), "Help.");

KNOBS_OPTION(
    bool, opt_one_way, true, "Help.", .check = [](const bool& on) {
      return on && !opt_one_way.GetGlobal()
                 ? absl::FailedPreconditionError("it stays off")
                 : absl::OkStatus();
    });

using OptionTest = KnobsTest;

TEST_F(OptionTest, EveryTypeHasItsDefault) {
  EXPECT_TRUE(opt_bool.Get());
  EXPECT_EQ(opt_i32.Get(), -4);
  EXPECT_EQ(opt_u32.Get(), 4U);
  EXPECT_EQ(opt_u64.Get(), UINT64_MAX);
  EXPECT_EQ(opt_float.Get(), 0.1F);
  EXPECT_EQ(opt_double.Get(), 5.0);
  EXPECT_EQ(opt_string.Get(), "text");
  EXPECT_EQ(opt_color.Get(), Color::kGreen);
  EXPECT_EQ(opt_wait.Get(), absl::Seconds(2));
  EXPECT_EQ(opt_endpoint.View()->host, "db");
  EXPECT_THAT(opt_list.Get(), ElementsAre(1, 2));
  EXPECT_TRUE(opt_bits.Get().empty());
  EXPECT_EQ(opt_maybe.Get(), std::nullopt);
  EXPECT_EQ(opt_maybe_list.Get(), Strings({"a"}));
  EXPECT_EQ(opt_static.Get(), 3);
  EXPECT_EQ(opt_bool.name(), "opt_bool");
}

TEST_F(OptionTest, DefaultIsNotEvaluatedAgainWhileItsInputsStay) {
  EXPECT_EQ(opt_derived.Get(), 4);
  evaluations = 0;
  ASSERT_OK(opt_derived.Reset());
  ASSERT_OK(opt_list.Set({3}));
  EXPECT_EQ(opt_derived.Get(), 4);
  EXPECT_EQ(evaluations, 0);
}

TEST_F(OptionTest, SetAndReset) {
  ASSERT_OK(opt_list.Set({3}));
  ASSERT_OK(opt_maybe.Set("x"));
  ASSERT_OK(opt_bits.Set({true, false}));
  EXPECT_THAT(opt_list.Get(), ElementsAre(3));
  EXPECT_EQ(opt_maybe.Get(), "x");
  EXPECT_THAT(opt_bits.Get(), ElementsAre(true, false));
  ASSERT_OK(opt_list.Reset());
  EXPECT_THAT(opt_list.Get(), ElementsAre(1, 2));
}

TEST_F(OptionTest, NumbersAreRangeChecked) {
  EXPECT_ERROR(opt_u32.Set(-1), kInvalidArgument, "opt_u32", "\"-1\"",
               "uint32");
  EXPECT_ERROR(opt_i32.Set(int64_t{1} << 31), kInvalidArgument);
  EXPECT_ERROR(opt_bytes.Set(UINT64_MAX), kInvalidArgument);
  EXPECT_ERROR(opt_float.Set(1e300), kInvalidArgument);
  EXPECT_ERROR(opt_double.Set(std::nan("")), kInvalidArgument);
  EXPECT_ERROR(opt_color.Set(Color::kBlue), kInvalidArgument, "red, green");
  EXPECT_ERROR(opt_string.Set(static_cast<const char*>(nullptr)),
               kInvalidArgument);
  EXPECT_EQ(opt_u32.Get(), 4U);
  ASSERT_OK(opt_float.Set(0.3));
  EXPECT_EQ(opt_float.Get(), 0.3F);
}

TEST_F(OptionTest, BoundHoldsForEverySource) {
  const std::string bound = "at least 16000000";
  EXPECT_ERROR(opt_bytes.Set(15'999'999), kInvalidArgument, bound,
               "option_test.cc");
  EXPECT_ERROR(Registry().Update("opt_bytes", 5), kInvalidArgument, bound);
  EXPECT_EQ(
      Describe(ParseKnown({"--opt_bytes=5"})),
      "INVALID_ARGUMENT: opt_bytes: bad value \"5\" from flag --opt_bytes: "
      "expected int64, at least 16000000");
  EXPECT_ERROR(knobs::LoadFile(Write("a.json", R"({"opt_bytes": 5})")),
               kInvalidArgument, bound, "a.json");
  EXPECT_ERROR(Context().With(opt_bytes, 5), kInvalidArgument, bound);
  EXPECT_DEATH({ const Override guard(opt_bytes, 5); }, bound);
  {
    const ScopedEnv env("OPT_BYTES", "5");
    EXPECT_ERROR(Registry().Validate(), kInvalidArgument, bound, "OPT_BYTES");
  }
  EXPECT_OK(opt_bytes.Set(16'000'000));
}

TEST_F(OptionTest, ValueThatLooksLikeAMarkerIsRead) {
  for (uint32_t slot = 0; slot < 64; ++slot) {
    const Override guard(opt_i32, 1);
    ASSERT_OK(opt_u64.Set(knobs::internal::MarkerFor(slot)));
    EXPECT_EQ(opt_u64.Get(), knobs::internal::MarkerFor(slot));
  }
  ASSERT_OK(opt_double.Set(-0.0));
  EXPECT_TRUE(std::signbit(opt_double.Get()));
}

TEST_F(OptionTest, ViewOutlivesChangesGuardsAndItsThread) {
  const auto first = opt_string.View();
  ASSERT_OK(opt_string.Set("second"));
  const auto second = opt_string.View();
  std::optional<knobs::ValueView<std::string>> third;
  std::thread([&] {
    const Override guard(opt_string, "third");
    third = opt_string.View();
  }).join();
  ASSERT_OK(opt_string.Set("fourth"));
  EXPECT_EQ(*opt_string.View(), "fourth");
  EXPECT_EQ(*first, "text");
  EXPECT_EQ(*second, "second");
  EXPECT_EQ(**third, "third");
}

TEST_F(OptionTest, CheckCanMakeAOneWaySwitch) {
  ASSERT_OK(opt_one_way.Set(false));
  EXPECT_ERROR(opt_one_way.Set(true), kFailedPrecondition, "it stays off");
  EXPECT_ERROR(opt_one_way.Reset(), kFailedPrecondition, "it stays off");
  EXPECT_ERROR(Context().With(opt_one_way, true), kFailedPrecondition);
  EXPECT_FALSE(opt_one_way.Get());
}

TEST_F(OptionTest, StartupOptionIsFixedByItsFirstRead) {
  auto& n = Define("t_n", 1, {.mutability = Mutability::kStartup});
  ASSERT_OK(n.Set(2));
  EXPECT_EQ(n.Get(), 2);
  EXPECT_ERROR(n.Set(3), kFailedPrecondition, "t_n", "already read 2");
  EXPECT_ERROR(n.Reset(), kFailedPrecondition);
  EXPECT_ERROR(ParseKnown({"--t_n=3"}), kFailedPrecondition);
  EXPECT_OK(n.Set(2));
}

TEST_F(OptionTest, ValueThatItsCheckRefusesGivesThatErrorAlone) {
  auto& n = Define<int>("t_n", 2,
                        {.check =
                             [](int v) {
                               return v % 2 == 0 ? absl::OkStatus()
                                                 : absl::OutOfRangeError("odd");
                             },
                         .mutability = Mutability::kStartup});
  ASSERT_OK(n.Set(4));
  EXPECT_EQ(n.Get(), 4);
  EXPECT_THAT(Describe(n.Set(3)), HasPattern("^OUT_OF_RANGE: [^\n]*: odd$"));
}

TEST_F(OptionTest, EveryKindOfReadFixesAStartupOption) {
  const std::vector<std::function<void(Option<int>&)>> reads = {
      [](auto& n) { (void)n.GetGlobal(); },
      [](auto& n) { (void)n.View(); },
      [](auto& n) { (void)Context().Get(n); },
      [](auto& n) { (void)Registry().Snapshot().Get(n); },
      [](auto& n) { (void)n.OnChange([](int) {}); },
      [](auto&) { (void)Registry().Read<int>("t_n"); },
      [](auto&) { TextOf("t_n"); },
      [](auto&) { (void)knobs::Fingerprint(); }};
  for (const auto& read : reads) {
    const ConfigSaver saver;
    auto& n = Define(
        "t_n", 1, {.mutability = Mutability::kStartup, .in_fingerprint = true});
    read(n);
    EXPECT_ERROR(n.Set(2), kFailedPrecondition);
  }
}

TEST_F(OptionTest, LookingAtAStartupOptionIsNoRead) {
  auto& n = Define("t_n", 1, {.mutability = Mutability::kStartup});
  auto& other = Define<int>("t_other", 0, {.check = [&](int) {
                              return n.Get() > 0 ? absl::OkStatus()
                                                 : absl::InternalError("");
                            }});
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    return values.Get(n) > 0 ? absl::OkStatus() : absl::InternalError("");
  });
  ASSERT_OK(other.Set(1));
  ASSERT_OK(Registry().Explain("t_n"));
  ASSERT_OK(knobs::DumpJson());
  ASSERT_OK(Registry().Validate());
  Registry().List();
  Registry().Snapshot();
  {
    const ConfigSaver saver;
  }
  EXPECT_OK(n.Set(2));
}

TEST_F(OptionTest, AliasWorksInEverySourceAndWarnsOnce) {
  auto& n = Define("t_new", 1, {.aliases = {"t_old"}});
  const std::string warnings = StderrOf([&] {
    EXPECT_OK(knobs::LoadFile(Write("a.json", R"({"t_old": 2})")));
    EXPECT_EQ(n.Get(), 2);
    const ScopedEnv env("T_OLD", "3");
    EXPECT_EQ(n.Get(), 3);
    EXPECT_OK(ParseKnown({"--t_old=4"}));
    EXPECT_EQ(TextOf("t_old"), "4");
    EXPECT_OK(Registry().Update("t_old", 5));
    EXPECT_EQ(Context().WithText("t_old", "6", {"t_new"})->Get(n), 6);
  });
  EXPECT_EQ(warnings, "knobs: warning: t_old is an old name; use t_new\n");
}

TEST_F(OptionTest, DeprecatedOptionWarnsOnceWhenGivenAValue) {
  auto& n = Define("t_n", 1, {.deprecated = "use t_m"});
  EXPECT_EQ(StderrOf([&] { EXPECT_EQ(n.Get(), 1); }), "");
  EXPECT_EQ(StderrOf([&] {
              EXPECT_OK(n.Set(2));
              EXPECT_OK(ParseKnown({"--t_n=3"}));
            }),
            "knobs: warning: t_n is deprecated: use t_m\n");
}

}  // namespace
}  // namespace test
