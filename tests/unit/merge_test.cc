// Spec::merge.

#include "support.h"

namespace test {
namespace {

class MergeTest : public KnobsTest {
 protected:
  absl::Status Load(const std::string& json) {
    return knobs::LoadFile(Write("a.json", json));
  }

  Option<Strings>& passes =
      Define<Strings>("t_passes", {"a", "b"}, {.merge = true});
  Option<knobs::Map<int>>& levels = Define<knobs::Map<int>>(
      "t_levels", {{"a", 1}, {"b", 1}}, {.merge = true});
};

TEST_F(MergeTest, EachSourceEditsTheValueBeneath) {
  ASSERT_OK(ParseKnown({"--t_passes=-c,+d", "--t_passes=+e", "--t_levels=c=3",
                        "--t_levels=c=4"}));
  ASSERT_OK(Load(
      R"({"t_passes": ["+c", "-a", "+b"], "t_levels": {"b": 2, "c": 2}})"));
  EXPECT_EQ(TextOf("t_passes"), "b,d,e");
  EXPECT_EQ(TextOf("t_levels"), "a=1,b=2,c=4");
  ASSERT_OK(passes.Reset());
  EXPECT_EQ(TextOf("t_passes"), "b,c");
  ASSERT_OK(passes.SetDefault({"a", "z"}));
  EXPECT_EQ(TextOf("t_passes"), "z,c,b");
}

TEST_F(MergeTest, ItemsWithoutSignsReplaceAList) {
  ASSERT_OK(Load(R"({"t_passes": "+c"})"));
  const ScopedEnv env("T_PASSES", "x,y");
  ASSERT_OK(ParseKnown({"--t_passes=-x"}));
  EXPECT_EQ(TextOf("t_passes"), "y");
  const knobs::Explanation why = Registry().Explain("t_passes").value();
  EXPECT_THAT(why.ToString(),
              HasSubstr("t_passes = [\"y\"] from flag --t_passes\n"
                        "  merges [-\"x\"] from flag --t_passes\n"
                        "  merges [\"x\", \"y\"] from variable T_PASSES\n"
                        "  hides [+\"c\"] from file"));
  ASSERT_OK(passes.Set({}));
  EXPECT_EQ(passes.Get(), Strings());
}

TEST_F(MergeTest, AnOverrideIsAWholeValue) {
  const Override guard(levels, {{"b", 5}});
  EXPECT_EQ(TextOf("t_levels"), "b=5");
  EXPECT_ERROR(Context().WithText("t_passes", "+c"), kInvalidArgument,
               "the whole list");
}

TEST_F(MergeTest, EachFileOfADirectoryEdits) {
  Write("1.json", R"({"t_passes": ["x"], "t_levels": {"b": 2}})");
  Write("2.json", R"({"t_passes": "+y", "t_levels": {"c": 3}})");
  ASSERT_OK(knobs::LoadFile(Path("")));
  EXPECT_EQ(TextOf("t_passes"), "x,y");
  EXPECT_EQ(TextOf("t_levels"), "a=1,b=2,c=3");
}

TEST_F(MergeTest, ManyFlagsAddUp) {
  std::string flags = "--t_passes=x\n--t_levels=$replace=true\n";
  for (int i = 0; i < 2000; ++i)
    flags += "--t_passes=+" + std::to_string(i) + "\n--t_levels=k" +
             std::to_string(i % 1000) + "=" + std::to_string(i) + "\n";
  ASSERT_OK(knobs::LoadFile(Write("a.flags", flags)));
  EXPECT_EQ(passes.Get().size(), 2001U);
  EXPECT_EQ(levels.Get().size(), 1000U);
  EXPECT_EQ(levels.Get().at("k7"), 1007);
}

TEST_F(MergeTest, ChecksAndCallbacksSeeOnlyTheResult) {
  auto& ids = Define<std::vector<int>>(
      "t_ids", {1, 2},
      {.check =
           [](const std::vector<int>& all) {
             return all.size() > 1 ? absl::OkStatus()
                                   : absl::InvalidArgumentError("too few");
           },
       .merge = true});
  std::vector<size_t> sizes;
  const auto watch =
      ids.OnChange([&](auto& all) { sizes.push_back(all.size()); });
  ASSERT_OK(Load(R"({"t_ids": "+3"})"));
  EXPECT_ERROR(ParseKnown({"--t_ids=-1,-2"}), kInvalidArgument, "too few");
  ASSERT_OK(ParseKnown({"--t_ids=-1"}));
  EXPECT_ERROR(Load("{}"), kInvalidArgument, "too few");
  EXPECT_THAT(sizes, ElementsAre(2, 3, 2));
}

TEST_F(MergeTest, TwoReadingsAreRefused) {
  EXPECT_ERROR(ParseKnown({"--t_passes=+c,d"}), kInvalidArgument,
               "only some items");
  Define<std::vector<int>>("t_ids", {}, {.merge = true});
  EXPECT_ERROR(Load(R"({"t_ids": [-1]})"), kInvalidArgument, "a sign in front");
  EXPECT_ERROR(Registry().Define<Strings>("t_a", {"-O2"}, "", {.merge = true}),
               kInvalidArgument, "sign");
  EXPECT_ERROR(Registry().Define<int>("t_b", 1, "", {.merge = true}),
               kInvalidArgument, ".merge needs");
}

TEST_F(MergeTest, ABadVariableIsNotHiddenByAnEdit) {
  const ScopedEnv env("T_LEVELS", "a=x");
  EXPECT_ERROR(ParseKnown({"--t_levels=b=2"}), kInvalidArgument, "T_LEVELS");
}

TEST_F(MergeTest, ADumpOrAChildGetsTheWholeValue) {
  std::string json;
  Strings flags;
  {
    const ConfigSaver saver;
    ASSERT_OK(ParseKnown({"--t_passes=-a,+c", "--t_levels=c=3"}));
    ASSERT_OK(levels.SetDefault({{"z", 1}}));
    json = knobs::DumpJson().value();
    flags = knobs::ChildFlags().value();
  }
  for (const bool by_flags : {false, true}) {
    const ConfigSaver saver;
    ASSERT_OK(by_flags ? ParseKnown(flags).status() : Load(json));
    EXPECT_EQ(TextOf("t_passes"), "b,c");
    EXPECT_EQ(TextOf("t_levels"), "c=3,z=1");
  }
}

}  // namespace
}  // namespace test
