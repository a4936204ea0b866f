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
               "devices[1]");
}

TEST(SchemaTest, ReportsAllFaults) {
  EXPECT_EQ(
      Describe(MakeSchema().Parse({{"count", 0},
                                   {"cuont", 1},
                                   {"id", int64_t{1} << 31},
                                   {"size", "8"}})),
      "INVALID_ARGUMENT: count: bad value \"0\": expected int32, at least 1\n"
      "unknown field \"cuont\"; did you mean count?\n"
      "id: bad value \"2147483648\": expected an int32 (an integer from "
      "-2147483648 to 2147483647)\n"
      "size: bad value \"8\": expected an int64 (an integer from "
      "-9223372036854775808 to 9223372036854775807), not a string");
}

TEST(SchemaTest, ParsesADynamicAndMaySkipNames) {
  const knobs::Dynamic::Map values = {{"devices", std::vector{2}},
                                      {"other", 1}};
  EXPECT_ERROR(MakeSchema().Parse(values), kNotFound, "other");
  EXPECT_EQ(MakeSchema().IgnoreUnknown().Parse(knobs::Dynamic(values))->devices,
            std::vector{2});
  EXPECT_ERROR(MakeSchema().Parse(knobs::Dynamic(1)), kInvalidArgument,
               "expected a map");
}

TEST(SchemaTest, DescribesItsFieldsAndReadsDefaultsAtEachParse) {
  static int next = 0;
  struct Counted {
    int id = next;
  };
  const auto schema =
      knobs::Schema<Counted>().Field("id", &Counted::id, "Who.", {.max = 9});
  next = 7;
  EXPECT_EQ(schema.Parse({})->id, 7);
  const knobs::OptionInfo id = schema.Fields().at(0);
  EXPECT_EQ((Strings{id.name, id.type, id.help, id.default_value, id.limits}),
            (Strings{"id", "int32", "Who.", "7", "at most 9"}));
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
