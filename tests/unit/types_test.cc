// Sizes, maps, std::chrono durations and 16-bit integers work wherever the
// other types do. text_test.cc has their text.

#include <chrono>
#include <cstdint>

#include "absl/flags/reflection.h"
#include "absl/strings/str_cat.h"
#include "support.h"

namespace test {
namespace {

using ::knobs::Bytes;
using ::std::chrono::hours;
using ::std::chrono::milliseconds;
using ::std::chrono::seconds;
using Sizes = knobs::Map<Bytes>;

static_assert(std::is_constructible_v<Bytes, uint16_t> &&
              !std::is_constructible_v<Bytes, bool> &&
              !std::is_constructible_v<Bytes, char> &&
              !std::is_constructible_v<Bytes, double>);

class TypesTest : public KnobsTest {
 protected:
  static std::string Texts() {
    return TextOf("t_size") + " " + TextOf("t_wait") + " " + TextOf("t_port") +
           " " + TextOf("t_map");
  }

  Option<Bytes>& size =
      Define("t_size", Bytes(1024), {.min = Bytes(1), .max = Bytes(1 << 30)});
  Option<milliseconds>& wait =
      Define("t_wait", milliseconds(5), {.max = hours(1)});
  Option<uint16_t>& port = Define<uint16_t>("t_port", 80, {.min = 1});
  Option<Sizes>& map =
      Define<Sizes>("t_map", {{"a", Bytes(1)}}, {.max = Bytes(9000)});
};

TEST_F(TypesTest, AreSetWithinTheirBounds) {
  ASSERT_OK(size.Set(Bytes(2048)));
  ASSERT_OK(wait.Set(seconds(2)));
  ASSERT_OK(port.Set(443));
  ASSERT_OK(map.Set({{"b", Bytes(2)}, {"B", Bytes(3)}}));
  EXPECT_ERROR(size.Set(Bytes(0)), kInvalidArgument,
               "bytes, at least 1B, at most 1GiB");
  EXPECT_ERROR(size.Set(Bytes(-1)), kInvalidArgument, R"("-1B")",
               "expected a size");
  EXPECT_ERROR(wait.Set(hours(2)), kInvalidArgument, R"("2h")",
               "milliseconds, at most 1h");
  EXPECT_ERROR(wait.Set(hours::max()), kInvalidArgument, "can hold exactly");
  EXPECT_ERROR(port.Set(65536), kInvalidArgument, "uint16");
  EXPECT_ERROR(map.Set({{"c", Bytes(9001)}}), kInvalidArgument, R"(t_map["c"])",
               "bytes, at most 9kB");
  EXPECT_EQ(Texts(), "2KiB 2s 443 B=3B,b=2B");
  EXPECT_EQ(size.Get().count(), 2048);
  EXPECT_EQ(wait.Get().count(), 2000);
  EXPECT_EQ(map.View()->at("B").count(), 3);
}

TEST_F(TypesTest, KeepTheirKindByName) {
  Define<int64_t>("t_n", 0);
  ASSERT_OK(Registry().Update("t_wait", std::chrono::microseconds(3000)));
  EXPECT_EQ(Registry().Read<milliseconds>("t_wait")->count(), 3);
  EXPECT_ERROR(Registry().Update("t_wait", std::chrono::microseconds(1)),
               kInvalidArgument, "exactly");
  EXPECT_ERROR(Registry().Update("t_wait", 5), kInvalidArgument,
               "not an integer");
  EXPECT_ERROR(Registry().Update("t_wait", Bytes(5)), kInvalidArgument,
               "of type bytes");
  EXPECT_ERROR(Registry().Update("t_n", seconds(5)), kInvalidArgument,
               "of type seconds");
  EXPECT_ERROR(Registry().Update("t_map", Strings{"a"}), kInvalidArgument,
               "not a list");
  EXPECT_ERROR(Registry().Read<seconds>("t_wait"), kInvalidArgument,
               "milliseconds, not seconds");
  EXPECT_ERROR(Registry().Read<int64_t>("t_size"), kInvalidArgument,
               "bytes, not int64");
}

TEST_F(TypesTest, GoThroughGuardsContextsAndTransactions) {
  Context context;
  for (int round = 0; round < 2;
       ++round) {  // A first guard takes another path.
    const Override a(size, Bytes(7));
    const Override b(wait, seconds(7));
    const Override c(port, 7);
    const Override d(map, {{"g", Bytes(7)}});
    context = Context::Current();
  }
  EXPECT_EQ(context.ToString(),
            R"(t_map={"g": 7B}, t_port=7, t_size=7B, t_wait=7s)");
  EXPECT_EQ(context.With(wait, seconds(8))->Get(wait).count(), 8000);
  EXPECT_EQ(Texts(), "1KiB 5ms 80 a=1B");
  EXPECT_DEATH(Override guard(size, Bytes(-1)), "t_size: bad value");
  EXPECT_DEATH(Override guard(wait, seconds::max()), "t_wait: bad value");

  ASSERT_OK(Registry().Commit(
      knobs::Transaction().Set(wait, seconds(9)).Set(map, {{"t", Bytes(9)}})));
  EXPECT_ERROR(Registry().Commit(knobs::Transaction().Set(size, Bytes(-1))),
               kInvalidArgument, "-1B");
  EXPECT_EQ(Texts(), "1KiB 9s 80 t=9B");
}

TEST_F(TypesTest, LoadFromFilesAndDumpBack) {
  const auto load = [&](const std::string& json) {
    return knobs::LoadFile(Write("a.json", json));
  };
  ASSERT_OK(load(
      R"({"t_size": 1.048576e+06, "t_wait": "1s", "t_port": 8, "t_map": {"x,y": 4096, "": "1kB"}})"));
  const std::string texts = Texts();
  EXPECT_EQ(texts, R"(1MiB 1s 8 {"": "1kB", "x,y": "4KiB"})");
  const std::string dump = knobs::DumpJson().value();
  EXPECT_THAT(dump, HasSubstr(R"("x,y": "4KiB")"));
  ASSERT_OK(load(R"({"t_map": "z=1"})"));
  EXPECT_EQ(Texts(), "1KiB 5ms 80 z=1B");
  Define<int64_t>("t_big", 0);
  ASSERT_OK(load(R"({"t_port": 1.000, "t_big": -4.5e15})"));
  EXPECT_ERROR(load(R"({"t_big": 4503599627370497.5})"), kInvalidArgument,
               "expected an int64");
  EXPECT_FALSE(load(R"({"t_port": 1.0000000000000000001})").ok());
  ASSERT_OK(load(dump));
  EXPECT_ERROR(load(R"({"t_map": {"a": 1, "a": 1}})"), kInvalidArgument,
               "given twice");
  EXPECT_ERROR(load(R"({"t_map": {"a": {"b": 1}}})"), kInvalidArgument,
               "not a map");
  EXPECT_ERROR(load(R"({"t_map": {"a": [1]}})"), kInvalidArgument,
               "not a list");
  EXPECT_ERROR(load(R"({"t_size": -1})"), kInvalidArgument, "expected a size");
  EXPECT_ERROR(load(R"({"t_wait": 5})"), kInvalidArgument, "such as 250ms");
  EXPECT_EQ(Texts(), texts);
}

TEST_F(TypesTest, ExtremeCountsSurviveTheirText) {
  auto& nanos = Define("t_nanos", std::chrono::nanoseconds(0));
  auto& whole = Define("t_whole", seconds(0));
  for (const int64_t count : {INT64_MIN, INT64_MAX}) {
    ASSERT_OK(nanos.Set(std::chrono::nanoseconds(count)));
    ASSERT_OK(whole.Set(seconds(count)));
    ASSERT_OK(Registry().UpdateFromText("t_nanos", TextOf("t_nanos")));
    ASSERT_OK(Registry().UpdateFromText("t_whole", TextOf("t_whole")));
    EXPECT_EQ(nanos.Get().count(), count);
    EXPECT_EQ(whole.Get().count(), count);
  }
}

TEST_F(TypesTest, AreFieldsOfASchema) {
  struct Limits {
    Bytes cache;
    milliseconds timeout{};
    int16_t level = 0;
    Sizes quotas;
  };
  const auto schema =
      knobs::Schema<Limits>()
          .Field("cache", &Limits::cache, "", {.max = Bytes(4096)})
          .Field("timeout", &Limits::timeout, "")
          .Field("level", &Limits::level, "")
          .Field("quotas", &Limits::quotas, "");
  const Limits parsed =
      schema.Parse({{"cache", 4096}, {"timeout", "2s"}, {"level", -3}}).value();
  EXPECT_TRUE(parsed.cache == Bytes(4096) && parsed.timeout == seconds(2) &&
              parsed.level == -3);
  EXPECT_EQ(schema.ParseText({{"quotas", "a=1Ki"}})->quotas.at("a").count(),
            1024);
  EXPECT_ERROR(schema.Parse({{"cache", "5KiB"}}), kInvalidArgument,
               "at most 4KiB");
}

TEST_F(TypesTest, AreInAbseilsReflection) {
  ASSERT_OK(knobs::RegisterAbslFlags());
  std::string error;
  ASSERT_TRUE(absl::FindCommandLineFlag("t_size")->ParseFrom("3KiB", &error));
  EXPECT_EQ(absl::FindCommandLineFlag("t_size")->TryGet<Bytes>()->count(),
            3072);
  EXPECT_EQ(absl::FindCommandLineFlag("t_port")->TryGet<uint16_t>().value(),
            80);
  EXPECT_EQ(absl::FindCommandLineFlag("t_wait")->CurrentValue(), "5ms");
  EXPECT_EQ(absl::FindCommandLineFlag("t_map")->DefaultValue(), "a=1B");
}

TEST_F(TypesTest, SecretDurationShowsNoCount) {
  using Seconds = std::chrono::duration<double>;
  const auto check = [](const Seconds& pause) {
    return pause.count() == 0 ? absl::OkStatus()
                              : absl::InvalidArgumentError(
                                    "long: " + std::to_string(pause.count()));
  };
  Define<Seconds>("t_secret", {}, {.check = check, .secret = true});
  const std::string error =
      Describe(Registry().UpdateFromText("t_secret", "100000s"));
  EXPECT_THAT(error, HasSubstr("bad value <secret>"));
  EXPECT_THAT(error, Not(HasSubstr("100000")));
}

TEST_F(TypesTest, SecretFloatIsHiddenAsAStreamRoundsIt) {
  const auto check = [](const double& rate) {
    return rate < 1 ? absl::OkStatus()
                    : absl::InvalidArgumentError(absl::StrCat("high: ", rate));
  };
  Define("t_secret", 0.5, {.check = check, .secret = true});
  EXPECT_THAT(Describe(Registry().UpdateFromText("t_secret", "1234.5678")),
              HasSubstr("high: <secret>"));
}

TEST_F(TypesTest, SecretMapShowsNoKey) {
  Define<Sizes>("t_secret", {},
                {.check =
                     [](const Sizes& sizes) {
                       if (sizes.empty()) return absl::OkStatus();
                       return absl::InvalidArgumentError(
                           sizes.begin()->first + " has " +
                           std::to_string(sizes.begin()->second.count()));
                     },
                 .secret = true});
  for (const char* text :
       {"hunter=x", "hunter=1,hunter=1", "a=777k", "hunter=777MB"}) {
    const std::string error =
        Describe(Registry().UpdateFromText("t_secret", text));
    EXPECT_THAT(error, HasPattern("bad value (<secret> )?from"));
    EXPECT_THAT(error, Not(HasPattern("hunter|777")));
  }
}

}  // namespace
}  // namespace test
