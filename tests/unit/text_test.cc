// Text means the same from every source.

#include <clocale>
#include <cstdint>
#include <optional>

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
          ::testing::Each(HasSubstr("INVALID_ARGUMENT: t_x: bad value")))
          << text;
    }
  }

 private:
  static Strings FromEverySource(const std::string& text) {
    Strings results;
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
         {"010", "10"},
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
         {"5e-324", "5e-324"}},
        {"0,4", "1e999", "1.5x", "", "++1"});
}

TEST_F(TextTest, Float) {
  Define("t_x", 0.0F);
  Check({{"0.1", "0.1"}, {"16777217", "16777216"}}, {"1e39"});
}

TEST_F(TextTest, DoubleIgnoresTheLocale) {
  auto& x = Define("t_x", 0.0);
  if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr) {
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
  Check({{" 1 , 0x2", "1,2"}, {"", ""}}, {"1,,2", "1,", "1,0"});
  EXPECT_ERROR(Registry().UpdateFromText("t_x", "1,x"), kInvalidArgument,
               "item 2: expected an int32");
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
