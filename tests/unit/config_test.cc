// Defining, finding, listing and explaining options.

#include <algorithm>
#include <cmath>
#include <optional>

#include "support.h"

namespace test {
namespace {

using ::knobs::Source;
using ConfigTest = KnobsTest;

TEST_F(ConfigTest, ReadNeedsTheOptionsOwnType) {
  Define<int64_t>("t_n", 4);
  DefineColor("t_color");
  EXPECT_EQ(Registry().Read<int64_t>("t_n").value(), 4);
  EXPECT_EQ(Registry().Read<Color>("t_color").value(), Color::kRed);
  EXPECT_ERROR(Registry().Read<int>("t_n"), kInvalidArgument,
               "t_n: its type is int64, not int32");
  EXPECT_ERROR(Registry().Read<Source>("t_color"), kInvalidArgument,
               "test::Color");
}

TEST_F(ConfigTest, UpdateRefusesTheWrongKind) {
  auto& debug = Define("t_debug", true);
  Define("t_n", 0);
  Define<std::string>("t_s", "");
  DefineColor("t_color");
  EXPECT_ERROR(Registry().Update("t_debug", "false"), kInvalidArgument,
               "expected a bool, not a string");
  EXPECT_ERROR(Registry().Update("t_debug", 1), kInvalidArgument,
               "expected a bool, not an integer");
  EXPECT_ERROR(Registry().Update("t_n", 2.0), kInvalidArgument, "not a float");
  EXPECT_ERROR(Registry().Update("t_n", true), kInvalidArgument, "not a bool");
  EXPECT_ERROR(Registry().Update("t_n", std::nullopt), kInvalidArgument);
  EXPECT_ERROR(Registry().Update("t_s", 1), kInvalidArgument);
  EXPECT_ERROR(Registry().Update("t_color", Source::kFile), kInvalidArgument);
  EXPECT_TRUE(debug.Get());
}

TEST_F(ConfigTest, UpdateConvertsWithinAKind) {
  auto& x = Define("t_x", 0.0F);
  auto& list = Define<std::optional<std::vector<uint64_t>>>("t_list", {});
  auto& color = DefineColor("t_color");
  ASSERT_OK(Registry().Update("t_x", 5));
  ASSERT_OK(Registry().Update("t_list", std::vector<int>{1}));
  ASSERT_OK(Registry().Update("t_color", "blue"));
  EXPECT_EQ(x.Get(), 5.0F);
  EXPECT_EQ(list.Get(), std::vector<uint64_t>{1});
  EXPECT_EQ(color.Get(), Color::kBlue);
  ASSERT_OK(Registry().Reset("t_x"));
  EXPECT_EQ(x.Get(), 0.0F);
}

TEST_F(ConfigTest, UnknownNameGetsTheNearestOnes) {
  Define("app_threads", 1);
  for (const char* name :
       {"app_thraeds", "APP_THREADS", "app-threads", "threads"}) {
    EXPECT_ERROR(Registry().ReadText(name), kNotFound,
                 "did you mean app_threads?");
  }
  EXPECT_EQ(Describe(Registry().Reset("nothing_like_it")),
            "NOT_FOUND: unknown option \"nothing_like_it\"");
}

TEST_F(ConfigTest, SecondDefinitionNamesBothPlaces) {
  const std::string first = "config_test.cc:" + std::to_string(__LINE__ + 1);
  ASSERT_OK(Registry().Define<int>("t_n", 1, ""));
  const std::string second = "config_test.cc:" + std::to_string(__LINE__ + 1);
  const auto again = Registry().Define<int>("t_n", 2, "");
  EXPECT_ERROR(again, kAlreadyExists, first, second);
  EXPECT_EQ(TextOf("t_n"), "1");
}

TEST_F(ConfigTest, NamesThatWouldHideAnotherAreRefused) {
  Define("t_b", false, {.aliases = {"t_old"}});
  Define("not_c", 0);
  for (const char* name :
       {"T_B", "t_old", "not_b", "knobs_file", "knobs_unknown"}) {
    EXPECT_ERROR(Registry().Define<int>(name, 0, ""), kAlreadyExists) << name;
  }
  EXPECT_ERROR(Registry().Define<bool>("t_c", false, ""), kAlreadyExists,
               "not_c");
  EXPECT_ERROR(Registry().Define<int>("t_d", 0, "", {.aliases = {"t_b"}}),
               kAlreadyExists);
  EXPECT_ERROR(
      Registry().Define<bool>("t_d", false, "", {.aliases = {"not_d"}}),
      kAlreadyExists);
  EXPECT_OK(Registry().Define<int>("t_d", 0, ""));
  EXPECT_OK(Registry().Define<int>("helper_threads", 0, ""));
}

TEST_F(ConfigTest, InvalidDefinitionsAreRefused) {
  knobs::Config& config = Registry();
  for (const char* name : {"", "a b", "a=b", "1a", "a-b"}) {
    EXPECT_ERROR(config.Define<int>(name, 0, ""), kInvalidArgument,
                 "not a name");
  }
  EXPECT_ERROR(config.Define<int>("t", 0, "", {.min = 1}), kInvalidArgument,
               "from default");
  EXPECT_ERROR(config.Define<int>("t", 0, "", {.min = 1, .max = 0}),
               kInvalidArgument, ".min is above .max");
  EXPECT_ERROR(config.Define<unsigned>("t", 0, "", {.min = -1}),
               kInvalidArgument, ".min");
  EXPECT_ERROR(config.Define<double>("t", 0, "", {.max = std::nan("")}),
               kInvalidArgument, "NaN");
  EXPECT_ERROR(
      config.Define<std::string>("t", "a", "", {.choices = {"a", "A"}}),
      kInvalidArgument, "case");
  EXPECT_ERROR(config.Define<Color>("t", Color::kRed, ""), kInvalidArgument,
               ".choices");
  EXPECT_ERROR(
      config.Define<int>(
          "t", 0, "",
          {.check = [](int) { return absl::InvalidArgumentError("never"); }}),
      kInvalidArgument, "default", "never");
  EXPECT_ERROR(config.ReadText("t"), kNotFound);
}

TEST_F(ConfigTest, ListDescribesOptionsInNameOrder) {
  Define<std::vector<int>>(
      "t_list", {1, 2},
      {.min = 1, .mutability = Mutability::kProcess, .aliases = {"t_old"}});
  const std::vector<knobs::OptionInfo> list = Registry().List();
  EXPECT_TRUE(std::is_sorted(list.begin(), list.end(),
                             [](auto& a, auto& b) { return a.name < b.name; }));
  const auto info = std::find_if(
      list.begin(), list.end(), [](auto& one) { return one.name == "t_list"; });
  ASSERT_TRUE(info != list.end());
  EXPECT_EQ(info->type, "list<int32>");
  EXPECT_EQ(info->default_value, "1,2");
  EXPECT_EQ(info->min, "1");
  EXPECT_EQ(info->max, std::nullopt);
  EXPECT_EQ(info->env, "T_LIST");
  EXPECT_EQ(info->mutability, Mutability::kProcess);
  EXPECT_THAT(info->aliases, ElementsAre("t_old"));
}

TEST_F(ConfigTest, RankDecidesAndExplainShowsEveryLayer) {
  auto& n = Define("t_n", 0);
  const Override guard(n, 6);
  ASSERT_OK(ParseKnown({"--t_n=4"}));
  ASSERT_OK(n.Set(5));
  const ScopedEnv env("T_N", "3");
  ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_n": 2})")));
  ASSERT_OK(Registry().DefinePreset("fast", {.values = {{"t_n", "1"}}}));
  ASSERT_OK(Registry().ApplyPreset("fast"));

  const knobs::Explanation why = Registry().Explain("t_n").value();
  EXPECT_EQ(why.winner.source, Source::kOverride);
  EXPECT_THAT(why.ToString(),
              HasPattern("^t_n = 6 from override at .*config_test.cc:[0-9]+\n"
                         "  hides 5 from code at .*config_test.cc:[0-9]+\n"
                         "  hides 4 from flag --t_n\n"
                         "  hides 3 from variable T_N\n"
                         "  hides 2 from file .*[/\\\\]a.json, line 1\n"
                         "  hides 1 from preset fast\n"
                         "  hides 0 from default at .*"));
  ASSERT_OK(ParseKnown({"--t_n=7"}));
  EXPECT_EQ(n.GetGlobal(), 7);
  ASSERT_OK(n.Reset());
  EXPECT_EQ(n.GetGlobal(), 3);
}

TEST_F(ConfigTest, ExplainTellsApartValuesWithTheSameText) {
  ASSERT_OK(Define<std::optional<std::string>>("t_x", std::nullopt).Set(""));
  const knobs::Explanation why = Registry().Explain("t_x").value();
  EXPECT_EQ(why.winner.value, "\"\"");
  EXPECT_EQ(why.hidden.at(0).value, "null");
}

TEST_F(ConfigTest, PresetsApplyWholeAndTheLaterWins) {
  auto& a = Define("t_a", 0);
  auto& b = Define("t_b", 0);
  knobs::Config& config = Registry();
  ASSERT_OK(
      config.DefinePreset("one", {.values = {{"t_a", "1"}, {"t_b", "1"}}}));
  ASSERT_OK(config.DefinePreset("two", {.values = {{"t_a", "2"}}}));
  ASSERT_OK(
      config.DefinePreset("bad", {.values = {{"t_a", "3"}, {"t_b", "x"}}}));
  EXPECT_ERROR(config.DefinePreset("one", {}), kAlreadyExists);
  ASSERT_OK(ParseKnown({"--knobs_preset=one", "--knobs_preset", "two"}));
  EXPECT_ERROR(config.ApplyPreset("bad"), kInvalidArgument, "t_b",
               "preset bad");
  EXPECT_ERROR(config.ApplyPreset("on"), kNotFound, "bad, one, two");
  EXPECT_EQ(a.Get(), 2);
  EXPECT_EQ(b.Get(), 1);
  ASSERT_OK(config.ApplyPreset("one"));
  EXPECT_EQ(a.Get(), 1);
}

}  // namespace
}  // namespace test
