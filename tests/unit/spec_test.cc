// The fields of a KNOBS_OPTION take whatever those of a knobs::Spec take.

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <tuple>

#include "absl/strings/str_split.h"
#include "support.h"

namespace test {
namespace {

// Too long to be stored inside a std::string, so a sanitizer sees a late use.
std::string Long(const char* start) { return start + std::string(20, 'x'); }

absl::Status RefuseSeven(int n) {
  return n == 7 ? absl::InvalidArgumentError("seven") : absl::OkStatus();
}

struct PortSpec : knobs::Spec<int> {
  PortSpec()
      : Spec{.min = 1, .max = 99, .check = RefuseSeven, .group = "Bound"} {}
};

constexpr std::array<const char*, 2> kSpecWords = {"one", "two"};
using ColorNames = std::vector<std::pair<std::string, Color>>;

KNOBS_OPTION(std::string, spec_temporaries, Long("a"), "Help.",
             .choices = {Long("a"), "b"}, .env = Long("ENV"),
             .aliases = {Long("spec_old")}, .deprecated = Long("why"),
             .group = Long("Group"), .tags = Strings({Long("tag")}));
KNOBS_OPTION(std::string, spec_converted, "one", "Help.",
             .choices = {kSpecWords.begin(), kSpecWords.end()},
             .env = std::optional<std::string>(),
             .tags = absl::StrSplit("a b", ' '));
KNOBS_OPTION(Color, spec_enum, Color::kRed, "Help.",
             .choices = ColorNames({{Long("red"), Color::kRed}}));
KNOBS_OPTION(absl::Duration, spec_class, absl::Seconds(2), "Help.",
             .min = absl::Seconds(1), .max = absl::Minutes(1));
KNOBS_OPTION(std::chrono::seconds, spec_quantity, {}, "Help.",
             .max = std::chrono::minutes(1));
KNOBS_OPTION(int, spec_whole, 80, "Help.", PortSpec());
KNOBS_OPTION(int, spec_borrowed, 80, "Help.", .max = PortSpec().max,
             .check = PortSpec().check);
KNOBS_OPTION(int, spec_function, 0, "Help.", .check = RefuseSeven);
KNOBS_OPTION(int, spec_no_function, 0, "Help.",
             .check = std::function<absl::Status(int)>());
KNOBS_OPTION(int, spec_null_function, 0, "Help.",
             .check = static_cast<absl::Status (*)(int)>(nullptr));

using SpecTest = KnobsTest;

TEST_F(SpecTest, TextOutlivesItsTemporaries) {
  const knobs::OptionInfo info = InfoOf("spec_temporaries");
  EXPECT_THAT(info.choices, ElementsAre(Long("a"), "b"));
  EXPECT_EQ(info.env, Long("ENV"));
  EXPECT_THAT(info.aliases, ElementsAre(Long("spec_old")));
  EXPECT_EQ(info.deprecated, Long("why"));
  EXPECT_EQ(info.group, Long("Group"));
  EXPECT_THAT(info.tags, ElementsAre(Long("tag")));
  EXPECT_EQ(TextOf("spec_enum"), Long("red"));
}

TEST_F(SpecTest, AListTakesWhatAVectorDoes) {
  const knobs::OptionInfo info = InfoOf("spec_converted");
  EXPECT_THAT(info.choices, ElementsAre("one", "two"));
  EXPECT_EQ(info.env, "SPEC_CONVERTED");
  EXPECT_THAT(info.tags, ElementsAre("a", "b"));
}

TEST_F(SpecTest, ABoundMayBeAClassOrAQuantity) {
  EXPECT_OK(spec_class.Set(absl::Minutes(1)));
  EXPECT_ERROR(spec_class.Set(absl::Milliseconds(999)), kInvalidArgument, "1s");
  EXPECT_OK(spec_quantity.Set(std::chrono::seconds(60)));
  EXPECT_ERROR(spec_quantity.Set(std::chrono::seconds(61)), kInvalidArgument,
               "1m");
}

TEST_F(SpecTest, ASpecGivesAllOfItsFieldsOrSome) {
  EXPECT_EQ(InfoOf("spec_whole").group, "Bound");
  EXPECT_ERROR(spec_whole.Set(0), kInvalidArgument, "spec_whole");
  EXPECT_OK(spec_borrowed.Set(0));
  for (Option<int>* option : {&spec_whole, &spec_borrowed}) {
    EXPECT_ERROR(option->Set(100), kInvalidArgument, "99");
    EXPECT_ERROR(option->Set(7), kInvalidArgument, "seven");
  }
}

TEST_F(SpecTest, AnEmptyCheckIsNone) {
  EXPECT_ERROR(spec_function.Set(7), kInvalidArgument, "seven");
  EXPECT_OK(spec_no_function.Set(7));
  EXPECT_OK(spec_null_function.Set(7));
}

// Neighbours share one record of their plain fields if those are the same.
TEST_F(SpecTest, NoFieldComesFromTheOptionBefore) {
  using IntSpec = knobs::Spec<int>;
  const std::vector<std::function<void(IntSpec&)>> edits = {
      [](IntSpec& spec) { spec.env = ""; },
      [](IntSpec& spec) { spec.mutability = Mutability::kProcess; },
      [](IntSpec& spec) { spec.in_fingerprint = true; },
      [](IntSpec& spec) { spec.secret = true; },
      [](IntSpec& spec) { spec.deprecated = "Gone."; },
      [](IntSpec& spec) { spec.group = "Other"; },
      [](IntSpec& spec) { spec.tags = {"b"}; },
      [](IntSpec& spec) { spec.tags = {"a", "b"}; },
      [](IntSpec& spec) { spec.hidden = true; },
      [](IntSpec& spec) { spec.required = true; }};
  const IntSpec usual = {.group = "Usual", .tags = {"a"}};
  int count = 0;
  const auto expect_own_fields = [&](const IntSpec& spec) {
    const std::string name = "t_" + std::to_string(++count);
    Define(name, 0, spec);
    const knobs::OptionInfo info = InfoOf(name);
    const auto fields = [](const auto& of) {
      return std::tie(of.mutability, of.in_fingerprint, of.secret,
                      of.deprecated, of.group, of.tags, of.hidden, of.required);
    };
    EXPECT_EQ(fields(info), fields(spec)) << name;
    EXPECT_EQ(info.env.empty(), spec.env.has_value()) << name;
  };
  for (const auto& edit : edits) {
    IntSpec other = usual;
    edit(other);
    for (const IntSpec& spec : {usual, usual, other, IntSpec()})
      expect_own_fields(spec);
  }
}

}  // namespace
}  // namespace test
