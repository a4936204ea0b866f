// What errors keep, cut and escape.

#include "absl/strings/cord.h"
#include "support.h"

namespace test {
namespace {

using MessageTest = KnobsTest;

TEST_F(MessageTest, PayloadsOfChecksAndRulesAreKept) {
  const auto refuse = [](const char* type) {
    absl::Status status = absl::DataLossError("no");
    status.SetPayload(type, absl::Cord("detail"));
    return status;
  };
  auto& n = Define<int>("t_n", 0, {.check = [&](int v) {
                          return v == 1 ? refuse("check") : absl::OkStatus();
                        }});
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    return values.Get(n) == 2 ? refuse("rule") : absl::OkStatus();
  });
  for (const absl::Status& status :
       {n.Set(1), Context().With(n, 1).status(),
        ParseKnown({"--t_n=x", "--t_n=1"}).status(),
        knobs::LoadFile(Write("a.json", R"({"t_n": 1})"))}) {
    EXPECT_TRUE(status.GetPayload("check") == absl::Cord("detail")) << status;
  }
  EXPECT_TRUE(n.Set(2).GetPayload("rule") == absl::Cord("detail"));
}

TEST_F(MessageTest, HugeValueMakesNoHugeError) {
  const std::string huge(100'000, 'x');
  auto& text = Define<std::string>("t_text", "");
  auto& fixed =
      Define<Strings>("t_fixed", {huge}, {.mutability = Mutability::kStartup});
  (void)fixed.Get();
  Define("t_db", Endpoint());
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    const std::string value = values.Get(text);
    return value.empty() ? absl::OkStatus() : absl::InternalError(value);
  });
  for (const absl::Status& status : {text.Set(huge), fixed.Set({huge, huge}),
                                     Registry().UpdateFromText("t_db", huge),
                                     Registry().UpdateFromText(huge, "")}) {
    EXPECT_THAT(Describe(status), HasSubstr("xxx"));
    EXPECT_LT(status.message().size(), 5000U);
  }
}

TEST_F(MessageTest, WhatCannotBeSeenIsEscaped) {
  Define("t_n", 0);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"8\u00a0", R"(8\xc2\xa0)"},
      {"\x9bm", R"(\x9bm)"},
      {"\u009b", R"(\xc2\x9b)"},
      {"\u200b8", R"(\xe2\x80\x8b8)"},
      {"\xef\xbb\xbf", R"(\xef\xbb\xbf)"},
      {"\xc0\x9b", R"(\xc0\x9b)"},
      {"\xe2\x82", R"(\xe2\x82)"},
      {"\xed\xa0\x80", R"(\xed\xa0\x80)"},
      {"é€😀", "é€😀"}};
  for (const auto& [text, shown] : cases) {
    EXPECT_ERROR(Registry().UpdateFromText("t_n", text), kInvalidArgument,
                 "\"" + shown + "\"");
  }
}

TEST_F(MessageTest, HelpKeepsTheBlanksThatItsLanguageNeeds) {
  ASSERT_OK(Registry().Define<std::string>("t_x", "\u00a0",
                                           "D\u00e9lai\u00a0: \x9b"));
  EXPECT_THAT(
      StdoutOf([] { EXPECT_OK(ParseKnown({"--knobs_print=markdown"})); }),
      HasSubstr("\\xa0\" | T_X | D\u00e9lai\u00a0: \\\\x9b |"));
}

}  // namespace
}  // namespace test
