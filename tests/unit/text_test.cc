// Text means the same from every source.

#include <chrono>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <optional>
#include <random>

#include "absl/flags/marshalling.h"
#include "absl/strings/match.h"
#include "support.h"

namespace test {
namespace {

using Accepted = std::vector<std::pair<std::string, std::string>>;

class TextTest : public KnobsTest {
 protected:
  // Gives each text to the option "t_x" from every source that takes text.
  static void Check(const Accepted& accepted, const Strings& refused) {
    for (const auto& [text, canonical] : accepted) {
      EXPECT_THAT(FromEverySource(text), ::testing::Each(canonical)) << text;
    }
    for (const std::string& text : refused) {
      EXPECT_THAT(
          FromEverySource(text),
          ::testing::Each(HasPattern("^INVALID_ARGUMENT: t_x[^ ]*: bad value")))
          << text;
    }
  }

 private:
  static Strings FromEverySource(const std::string& text) {
    Strings results;
    ::testing::internal::CaptureStderr();
    const auto record = [&](const std::function<absl::Status()>& give) {
      const ConfigSaver saver;
      const absl::Status status = give();
      results.push_back(status.ok() ? TextOf("t_x") : status.ToString());
    };
    record([&] { return Registry().UpdateFromText("t_x", text); });
    record([&] { return ParseKnown({"--t_x=" + text}).status(); });
    record([&] {
      EXPECT_OK(Registry().DefinePreset("p", {.values = {{"t_x", text}}}));
      return Registry().ApplyPreset("p");
    });
    const absl::StatusOr<Context> context = Context().WithText("t_x", text);
    const knobs::ScopedContext scope(context.value_or(Context()));
    record([&] { return context.status(); });
    if (!text.empty()) {
      const knobs::ScopedContext none({});
      const ScopedEnv env("T_X", text);
      results.push_back(TextOf("t_x"));
    }
    ::testing::internal::GetCapturedStderr();
    return results;
  }
};

TEST_F(TextTest, Bool) {
  Define("t_x", false);
  Accepted accepted;
  for (const char* word :
       {"y", "yes", "t", "true", "on", "1", "ON", " True\r"}) {
    accepted.emplace_back(word, "true");
  }
  for (const char* word :
       {"n", "no", "f", "false", "off", "0", "OFF", "False"}) {
    accepted.emplace_back(word, "false");
  }
  Check(accepted, {"flase", "2", "", "tru", "01"});
}

TEST_F(TextTest, Int32) {
  Define<int32_t>("t_x", 0);
  Check({{"+3", "3"},
         {"007", "7"},
         {"08", "8"},
         {"019", "19"},
         {"0x10", "16"},
         {"-0x10", "-16"},
         {"1_000", "1000"},
         {" 7 ", "7"},
         {"-2147483648", "-2147483648"}},
        {"2147483648", "12x", "1e-1", "1__0", "_1", "1_", "1.5", "", "0x",
         "--1", "+-1", "- 1", "0x-1", "1 2"});
}

TEST_F(TextTest, Int64) {
  Define<int64_t>("t_x", 0);
  Check({{"-9223372036854775808", "-9223372036854775808"},
         {"0x7fff_ffff_ffff_ffff", "9223372036854775807"}},
        {"9223372036854775808", "-9223372036854775809"});
}

TEST_F(TextTest, IntegerInOtherForms) {
  Define<int64_t>("t_x", 0);
  Check({{"0o644", "420"},
         {"-0B101", "-5"},
         {"1.048576e+06", "1048576"},
         {"1E14", "100000000000000"},
         {"-8.0", "-8"},
         {"100e-2", "1"},
         {"0e999", "0"},
         {"0x1e3", "483"},
         {"9.007199254740991e15", "9007199254740991"}},
        {"0o8", "0b2", "0b", "1.0000000000000000001", "1.5e0",
         "9.007199254740992e15", "1e19", "1e999999", ".", "e5", "1e", "1e+-1",
         "1.2.3", "inf"});
}

TEST_F(TextTest, Int16) {
  Define<int16_t>("t_x", 0);
  Check({{"-32768", "-32768"}, {"0x7fff", "32767"}}, {"32768", "-32769"});
}

TEST_F(TextTest, Uint16) {
  Define<uint16_t>("t_x", 0);
  Check({{"65535", "65535"}}, {"65536", "-1"});
}

TEST_F(TextTest, Bytes) {
  Define("t_x", knobs::Bytes(1));
  Check({{"4096", "4KiB"},
         {"512MiB", "512MiB"},
         {"64Mi", "64MiB"},
         {"100 MB", "100MB"},
         {"1.5GiB", "1536MiB"},
         {"0", "0B"},
         {"1500", "1500B"},
         {"1kb", "1kB"},
         {"1024000B", "1000KiB"},
         {"1.048576e+06", "1MiB"},
         {"0x1B", "27B"},
         {"1EB", "1EB"},
         {"0.1kB", "100B"},
         {"9223372036854775807", "9223372036854775807B"}},
        {"", "MiB", "4k", "2G", "0.5", "0.1KiB", "-1", "-1MiB", "8EiB",
         "99999999999GiB", "9223372036854775808", "1 M B", "1XB", "0x10MiB",
         "100Mb", "1s"});
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "2G"), kInvalidArgument, "2GiB",
               "2GB");
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "1.1GiB"), kInvalidArgument,
               "not a whole number");
  EXPECT_EQ(::testing::PrintToString(knobs::Bytes(2048)), "2KiB");
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "4k"), kInvalidArgument, "4KiB",
               "4kB");
}

TEST_F(TextTest, ChronoDuration) {
  Define("t_x", std::chrono::milliseconds(1));
  Check({{" 90m ", "1h30m"}, {"-1.5s", "-1.5s"}, {"0", "0"}, {"2000us", "2ms"}},
        {"5", "1500us", "inf", "-inf", "9999999999999h", ""});
}

TEST_F(TextTest, ChronoDurationInADouble) {
  Define("t_x", std::chrono::duration<double>(1.0 / 3));
  EXPECT_EQ(TextOf("t_x"), "333.33333325ms");
  Check({{"100ms", "100ms"},
         {"333.33333325ms", "333.33333325ms"},
         {"inf", "inf"}},
        {"1", "x"});
  // Any count is taken, and from then on survives its text.
  auto& x = Define("t_y", std::chrono::duration<double>(0));
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const double count = std::ldexp(
        static_cast<double>(static_cast<int64_t>(random())), -round % 70 - 5);
    ASSERT_OK(x.Set(std::chrono::duration<double>(count)));
    const double kept = x.Get().count();
    ASSERT_NEAR(kept, count, 1e-9);
    ASSERT_OK(Registry().UpdateFromText("t_y", TextOf("t_y")));
    ASSERT_EQ(x.Get().count(), kept);
  }
}

TEST_F(TextTest, ListInBrackets) {
  const auto& list = Define<Strings>("t_x", {"x"});
  Check({{R"(["a","b"])", "a,b"},
         {R"( [ "a" , "b" ] )", "a,b"},
         {"[]", ""},
         {"[::1]:80,[::2]:80", "[::1]:80,[::2]:80"},
         {"[::1],[::2]", "[::1],[::2]"},
         {"[::1]", "[::1]"},
         {R"(["[]"])", R"(["[]"])"}},
        {});
  ASSERT_OK(Registry().UpdateFromText(
      "t_x", R"(["a,b", " \"\\\/\n", "", "\x01A\u00e9\ud83d\ude00"])"));
  const Strings items = {"a,b", " \"\\/\n", "", "\001A\u00e9\U0001F600"};
  EXPECT_EQ(list.Get(), items);
  // What knobs prints reads back.
  const std::string shown = Registry().Explain("t_x")->winner.value;
  ASSERT_OK(Registry().Reset("t_x"));
  ASSERT_OK(Registry().UpdateFromText("t_x", shown));
  EXPECT_EQ(list.Get(), items);
}

TEST_F(TextTest, Map) {
  Define<knobs::Map<int>>("t_x", {}, {.min = 1});
  Check({{"b=2, A = 1,a=3", "A=1,a=3,b=2"},
         {"", ""},
         {"{}", ""},
         {R"({"b": 2, "a":"1"})", "a=1,b=2"},
         {R"({"a,=": 1})", R"({"a,=": "1"})"}},
        {"a", "=1", "a=1,", "a=1,a=1", "a=0", "a=x", R"({"a": 1, "a": 2})",
         R"({"a": 1)"});
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "a=1,b=x"), kInvalidArgument,
               R"(t_x["b"]: bad value "x")");
}

TEST_F(TextTest, MapSplitsAtTheFirstEquals) {
  Define<knobs::Map<std::string>>("t_x", {});
  Check(
      {{"a=b=c,d=", "a=b=c,d="},
       {R"({"a": "x,y"})", R"({"a": "x,y"})"},
       {R"({"{": ""})", R"({"{": ""})"}},
      {"{a=1,b=2}", R"({"a":"q=1")", R"({"a": null})", R"({"a": "D:\archive"})",
       R"({"a": "\012"})", R"({"a": "\x4"})", R"({"a": "\ud83d"})"});
  const auto maybe = Registry().Define<std::optional<knobs::Map<std::string>>>(
      "t_maybe", std::nullopt, "Help.");
  ASSERT_OK(maybe.value()->Set(knobs::Map<std::string>()));
  EXPECT_EQ(TextOf("t_maybe"), "{}");
}

TEST_F(TextTest, ANumberThatMayBeOctalIsRefused) {
  Define<knobs::Map<int64_t>>("t_x", {});
  Check({{"host-010=1", "host-010=1"},
         {"a=1e010", "a=10000000000"},
         {"a=00", "a=0"},
         {"a=0o644", "a=420"},
         {"a=1_011", "a=1011"}},
        {"a=0644", "a=1, b=-010", "a=+0_644", "a=0010", R"({"a": 010})"});
}

TEST_F(TextTest, ListsAsOtherProgramsWriteThem) {
  Define<Strings>("t_x", {"x"});
  Check({{"[a, b]", "a,b"},
         {"['a', 'b']", "a,b"},
         {"['a']", "a"},
         {"[a,\n b\n]", "a,b"},
         {"a\nb", "a,b"},
         {"a\r\n\r\nb\r\n", "a,b"},
         {"a,b,\nc", "a,b,c"},
         {R"(["a\nb"])", R"(["a\nb"])"},
         {R"(["[a]"])", R"(["[a]"])"},
         {R"(["[a", "b]"])", R"(["[a", "b]"])"}},
        {"[a-z]", "a,b\nc,d", "[a, b", "['a', 'b'", R"(["a" "b"])",
         R"(['a\tb'])", "['it''s']"});
}

TEST_F(TextTest, MapsAsOtherProgramsWriteThem) {
  Define<knobs::Map<std::string>>("t_x", {});
  Check({{"a=1\nb=2", "a=1,b=2"}, {"{'a': 'x', 'b': 2}", "a=x,b=2"}},
        {"[a=1, b=2]", "a=1\nb", "a=1,b=2\nc=3"});
}

TEST_F(TextTest, WarnsOfQuoteMarksInAVariable) {
  Define<std::string>("t_text", "");
  EXPECT_THAT(StderrOf([] {
                const ScopedEnv env("T_TEXT", R"("a")");
                EXPECT_EQ(TextOf("t_text"), R"("a")");
              }),
              HasSubstr("variable T_TEXT keeps its quote marks"));
}

// Whatever Abseil reads as a number, knobs reads as the same number.
TEST_F(TextTest, NumbersAgreeWithAbseil) {
  const auto& integer = Define<int64_t>("t_n", 0);
  const auto& real = Define("t_x", 0.0);
  const Strings pieces = {"",
                          "0",
                          "1",
                          "9",
                          "08",
                          "-",
                          "+",
                          ".",
                          "e",
                          "E-",
                          "0x",
                          "p",
                          "f",
                          " ",
                          "inf",
                          "330",
                          "9223372036854775807"};
  std::mt19937 random(1);
  int agreed = 0;
  StderrOf([&] {
    for (int round = 0; round < 3000; ++round) {
      std::string text;
      for (int i = 0; i < 4; ++i) text += pieces[random() % pieces.size()];
      if (absl::StrContains(Describe(Registry().UpdateFromText("t_n", text)),
                            "octal"))
        continue;
      std::string error;
      if (int64_t theirs = 0; absl::ParseFlag(text, &theirs, &error)) {
        agreed += 1;
        EXPECT_TRUE(Registry().UpdateFromText("t_n", text).ok() &&
                    integer.Get() == theirs)
            << text;
      }
      if (double theirs = 0;
          absl::ParseFlag(text, &theirs, &error) && std::isfinite(theirs)) {
        agreed += 1;
        EXPECT_TRUE(Registry().UpdateFromText("t_x", text).ok() &&
                    real.Get() == theirs)
            << text;
      }
    }
  });
  EXPECT_GT(agreed, 300);
}

TEST_F(TextTest, Unsigned) {
  Define<uint64_t>("t_x", 0);
  Check({{"18446744073709551615", "18446744073709551615"}},
        {"-1", "18446744073709551616"});
}

TEST_F(TextTest, Double) {
  Define("t_x", 0.0);
  Check({{"0.4", "0.4"},
         {".5", "0.5"},
         {"1e-9", "1e-09"},
         {"inf", "inf"},
         {"-Infinity", "-inf"},
         {"+2", "2"},
         {"NaN", "nan"},
         {"5e-324", "5e-324"},
         {"0x1.8p1", "3"},
         {"-1e-999", "-0"}},
        {"0,4", "1e999", "1.5x", "", "++1"});
}

TEST_F(TextTest, Float) {
  Define("t_x", 0.0F);
  Check({{"0.1", "0.1"}, {"16777217", "16777216"}}, {"1e39"});
}

TEST_F(TextTest, DoubleIgnoresTheLocale) {
  auto& x = Define("t_x", 0.0);
  if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr &&
      std::setlocale(LC_ALL, "German_Germany") == nullptr) {
    GTEST_SKIP() << "the de_DE locale is not installed";
  }
  Check({{"0.4", "0.4"}}, {"0,4"});
  EXPECT_OK(knobs::LoadFile(Write("a.json", R"({"t_x": 0.25})")));
  EXPECT_THAT(knobs::DumpJson().value(), HasSubstr(R"("t_x": 0.25)"));
  std::setlocale(LC_ALL, "C");
  EXPECT_EQ(x.Get(), 0.25);
}

TEST_F(TextTest, FreeStringIsKeptAsGiven) {
  Define<std::string>("t_x", "d");
  Check({{" a, b ", " a, b "}, {"", ""}}, {});
}

TEST_F(TextTest, Choices) {
  Define<std::string>("t_x", "warn", {.choices = {"allow", "warn"}});
  Check({{" ALLOW ", "allow"}}, {"al", ""});
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "x"), kInvalidArgument,
               "expected one of allow, warn");
}

TEST_F(TextTest, Enum) {
  DefineColor("t_x");
  Check({{"Blue", "blue"}}, {"2", "pink"});
}

TEST_F(TextTest, Duration) {
  Define("t_x", absl::Seconds(1), {.max = absl::Hours(2)});
  Check({{" 90m ", "1h30m"}, {"0", "0"}}, {"5", "3h", "inf"});
}

TEST_F(TextTest, UsersType) {
  Define("t_x", Endpoint());
  Check({{"db:05432", "db:5432"}}, {"db"});
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "db"), kInvalidArgument,
               "expected a valid test::Endpoint: no port in db");
}

TEST_F(TextTest, List) {
  Define<std::vector<int>>("t_x", {9}, {.min = 1});
  Check({{" 1 , 0x2", "1,2"}, {"", ""}, {"[1, 2]", "1,2"}, {R"(["1"])", "1"}},
        {"1,,2", "1,", "1,0", "[1,]", "[1", "[0]"});
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "1,x"), kInvalidArgument,
               "[1]: bad value");
}

TEST_F(TextTest, Optional) {
  auto& x = Define<std::optional<int>>("t_x", 3, {.min = 1});
  Check({{"4", "4"}, {"", ""}}, {"0", "none"});
  ASSERT_OK(Registry().UpdateFromText("t_x", " "));
  EXPECT_EQ(x.Get(), std::nullopt);
}

TEST_F(TextTest, MessagesKeepTextAsText) {
  Define("t_x", 0);
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "\x1b[2J\n\xc2\x9b"),
               kInvalidArgument, R"("\x1b[2J\n\xc2\x9b")");
  EXPECT_LT(Describe(Registry().UpdateFromText("t_x", std::string(99999, 'x')))
                .size(),
            500U);
}

}  // namespace
}  // namespace test
