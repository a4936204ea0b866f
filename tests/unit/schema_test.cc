#include <cstdint>
#include <map>
#include <optional>

#include "support.h"

namespace test {
namespace {

struct Settings {
  int32_t count = 1;
  int32_t id = 0;
  int64_t size = 0;
  double fraction = 0.75;
  Color color = Color::kRed;
  std::optional<std::vector<int>> devices;
  std::string name = "x";
};

knobs::Schema<Settings> MakeSchema() {
  return knobs::Schema<Settings>()
      .Field("count", &Settings::count, "How many.", {.min = 1})
      .Field("id", &Settings::id, "")
      .Field("size", &Settings::size, "")
      .Field("fraction", &Settings::fraction, "", {.min = 0, .max = 1})
      .Field("color", &Settings::color, "",
             {.choices = {{"red", Color::kRed}, {"blue", Color::kBlue}}})
      .Field("devices", &Settings::devices, "", {.min = 0})
      .Field("name", &Settings::name, "", {.check = [](const std::string& v) {
               return v.empty() ? absl::InvalidArgumentError("no name")
                                : absl::OkStatus();
             }});
}

TEST(SchemaTest, FillsTheStructOverItsOwnDefaults) {
  const Settings settings =
      MakeSchema()
          .Parse({{"color", "BLUE"}, {"fraction", 1}, {"name", "n"}})
          .value();
  EXPECT_EQ(settings.color, Color::kBlue);
  EXPECT_EQ(settings.fraction, 1.0);
  EXPECT_EQ(settings.name, "n");
  EXPECT_EQ(settings.count, 1);
  EXPECT_EQ(settings.devices, std::nullopt);
}

TEST(SchemaTest, BracesMakeAList) {
  const auto schema = MakeSchema();
  EXPECT_EQ(schema.Parse({{"devices", {0, 1}}})->devices, std::vector({0, 1}));
  EXPECT_EQ(schema.Parse({{"devices", {1}}})->devices, std::vector({1}));
  EXPECT_EQ(schema.Parse({{"devices", {0}}})->devices, std::vector({0}));
  EXPECT_ERROR(schema.Parse({{"devices", 1}}), kInvalidArgument, "list<int32>");
  EXPECT_ERROR(schema.Parse({{"devices", {0, -1}}}), kInvalidArgument,
               "item 2");
}

TEST(SchemaTest, ReportsAllFaultsInNameOrder) {
  EXPECT_EQ(
      Describe(MakeSchema().Parse({{"size", "8"},
                                   {"id", int64_t{1} << 31},
                                   {"cuont", 1},
                                   {"count", 0}})),
      "INVALID_ARGUMENT: count: bad value \"0\": expected int32, at least 1\n"
      "unknown option \"cuont\"; did you mean count?\n"
      "id: bad value \"2147483648\": expected an int32 (an integer from "
      "-2147483648 to 2147483647)\n"
      "size: bad value \"8\": expected an int64 (an integer from "
      "-9223372036854775808 to 9223372036854775807), not a string");
}

TEST(SchemaTest, KindsAreStrictAndNamesSingle) {
  const auto schema = MakeSchema();
  EXPECT_ERROR(schema.Parse({{"color", 0}}), kInvalidArgument, "red, blue");
  EXPECT_ERROR(schema.Parse({{"id", true}}), kInvalidArgument, "not a bool");
  EXPECT_ERROR(schema.Parse({{"id", 1.0}}), kInvalidArgument, "not a float");
  EXPECT_ERROR(schema.Parse({{"name", ""}}), kInvalidArgument, "no name");
  EXPECT_ERROR(schema.Parse({{"id", 1}, {"id", 1}}), kInvalidArgument,
               "more than once");
  EXPECT_ERROR(schema.Field("id", &Settings::id, "").Parse({}), kAlreadyExists);
}

TEST(SchemaTest, ParsesText) {
  const auto settings =
      MakeSchema().ParseText({{"size", "1_000"}, {"devices", "0, 1"}});
  EXPECT_EQ(settings->size, 1000);
  EXPECT_EQ(settings->devices, std::vector({0, 1}));
  EXPECT_ERROR(MakeSchema().ParseText({{"fraction", "2"}}), kInvalidArgument,
               "at most 1");
}

TEST(SchemaTest, TakesInheritedFieldsAndOtherContainers) {
  struct Derived : Settings {};
  const auto schema =
      knobs::Schema<Derived>().Field("devices", &Derived::devices, "");
  const std::vector<int> ids = {2};
  EXPECT_EQ(schema.Parse({{"devices", ids}})->devices, ids);
  EXPECT_EQ(
      schema.ParseText(std::map<std::string, std::string>{{"devices", "2"}})
          ->devices,
      ids);
}

TEST(SchemaTest, DefaultOutOfBoundsMakesAFieldRequired) {
  const auto schema =
      knobs::Schema<Settings>().Field("id", &Settings::id, "Who.", {.min = 1});
  EXPECT_ERROR(schema.Parse({}), kInvalidArgument, "none was given");
  EXPECT_OK(schema.Parse({{"id", 1}}));
  EXPECT_EQ(schema.Help(), "id (int32, at least 1; required): Who.\n");
}

}  // namespace
}  // namespace test
