// A GoogleTest suite for code that reads options.

#include <cstdint>
#include <future>
#include <string>

#include "absl/strings/ascii.h"
#include "gtest/gtest.h"
#include "knobs/testing.h"

enum class Language : uint8_t { kEnglish, kFrench };

KNOBS_OPTION(bool, greet_loudly, false, "Use capitals.");
KNOBS_OPTION(Language, greet_language, Language::kEnglish, "The language.",
             .choices = {{"en", Language::kEnglish},
                         {"fr", Language::kFrench}});

namespace {

std::string Greet(const std::string& name) {
  const std::string text =
      (greet_language.Get() == Language::kFrench ? "Salut " : "Hello ") + name;
  return greet_loudly.Get() ? absl::AsciiStrToUpper(text) : text;
}

TEST(GreetTest, OverrideIsEnoughOnOneThread) {
  const knobs::Override loud(greet_loudly, true);
  EXPECT_EQ(Greet("world"), "HELLO WORLD");
}

TEST(GreetTest, SaverLetsOtherThreadsSeeAChange) {
  const knobs::testing::ConfigSaver saver;
  ASSERT_TRUE(greet_language.Set(Language::kFrench).ok());
  EXPECT_EQ(std::async(std::launch::async, Greet, "monde").get(),
            "Salut monde");
}

TEST(GreetTest, VariablePicksTheLanguage) {
  const knobs::testing::ScopedEnv env("GREET_LANGUAGE", "fr");
  EXPECT_EQ(Greet("monde"), "Salut monde");
}

using EveryConfigTest = testing::TestWithParam<knobs::Context>;
INSTANTIATE_TEST_SUITE_P(Greet, EveryConfigTest,
                         knobs::testing::AllValues(greet_loudly,
                                                   greet_language),
                         testing::PrintToStringParamName());

TEST_P(EveryConfigTest, EndsWithTheName) {
  const knobs::ScopedContext scope(GetParam());
  const std::string greeting = Greet("R2");
  EXPECT_EQ(greeting.substr(greeting.size() - 3), " R2");
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  knobs::testing::FailOnLeakedChanges();
  return RUN_ALL_TESTS();
}
