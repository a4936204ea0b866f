// Users' checks, rules, parsers and callbacks that throw or re-enter.

#include <pthread.h>

#include <stdexcept>
#include <thread>

#include "support.h"

namespace test {
namespace {

std::function<void()>& Mischief() {
  static auto* const mischief = new std::function<void()>;
  return *mischief;
}

absl::Status MisbehaveOn(int value) {
  if (value == 13) Mischief()();
  return absl::OkStatus();
}

struct Parsed {
  int value = 0;
};
bool AbslParseFlag(absl::string_view text, Parsed* out,
                   std::string* /*error*/) {
  out->value = std::stoi(std::string(text));
  return MisbehaveOn(out->value).ok();
}
std::string AbslUnparseFlag(Parsed parsed) {
  return std::to_string(parsed.value);
}

// Each option runs `Mischief` when it is given 13.
class UserCodeTest : public KnobsTest {
 protected:
  UserCodeTest() {
    Define<int>("t_checked", 0, {.check = &MisbehaveOn});
    Define("t_parsed", Parsed());
  }

  // A lock still held would stop the other thread.
  void ExpectUsable() {
    EXPECT_OK(other.Set(1));
    std::thread([&] { EXPECT_OK(other.Set(2)); }).join();
    EXPECT_EQ(other.Get(), 2);
  }

  const Strings names = {"t_checked", "t_parsed", "t_ruled"};
  Option<int>& other = Define("t_other", 0);
  Option<int>& ruled = Define("t_ruled", 0);
  knobs::Subscription rule =
      Registry()
          .AddRule("r",
                   [this](const auto& v) { return MisbehaveOn(v.Get(ruled)); })
          .value();
};

TEST_F(UserCodeTest, MayReadButNotWrite) {
  int runs = 0;
  Mischief() = [&] {
    ++runs;
    EXPECT_EQ(TextOf("t_other"), "0");
    EXPECT_OK(knobs::DumpJson());
    EXPECT_ERROR(other.Set(5), kFailedPrecondition, "not change them");
    EXPECT_ERROR(Registry().Define<int>("t_new", 0, ""), kFailedPrecondition);
    EXPECT_ERROR(Registry().ReloadEnv(), kFailedPrecondition);
    EXPECT_ERROR(Registry().DefinePreset("p", {}), kFailedPrecondition);
  };
  for (const std::string& name : names)
    EXPECT_OK(Registry().UpdateFromText(name, "13"));
  EXPECT_EQ(runs, 3);
  rule = {};
  ExpectUsable();
}

TEST_F(UserCodeTest, RuleMayEndItself) {
  int runs = 0;
  Mischief() = [&] {
    rule = {};
    ++runs;
  };
  EXPECT_OK(ruled.Set(13));
  ExpectUsable();
  EXPECT_EQ(runs, 1);
}

struct Parting {
  Parting() = default;
  Parting(const Parting&) = default;
  ~Parting() {
    if (text == "old" && Mischief()) std::exchange(Mischief(), nullptr)();
  }
  std::string text;
};
bool AbslParseFlag(absl::string_view text, Parting* out,
                   std::string* /*error*/) {
  out->text = std::string(text);
  return true;
}
std::string AbslUnparseFlag(const Parting& parting) { return parting.text; }

TEST_F(UserCodeTest, DestructorOfAWithdrawnValueMayWrite) {
  Mischief() = nullptr;
  Define("t_parting", Parting());
  ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_parting": "old"})")));
  ASSERT_OK(Registry().UpdateFromText("t_parting", "hides it"));
  Mischief() = [&] { EXPECT_OK(other.Set(7)); };
  ASSERT_OK(knobs::LoadFile(Write("a.json", "{}")));
  EXPECT_EQ(other.Get(), 7);
}

#ifdef __cpp_exceptions
TEST_F(UserCodeTest, ThrowChangesNothingAndLeavesNoLockHeld) {
  Mischief() = [] { throw std::runtime_error("hook"); };
  for (const std::string& name : names) {
    EXPECT_THROW(ParseKnown({"--t_other=9", "--" + name + "=13"}).IgnoreError(),
                 std::runtime_error);
    EXPECT_EQ(TextOf(name), "0");
    EXPECT_NE(other.Get(), 9);
    ExpectUsable();
  }
}

TEST_F(UserCodeTest, RuleStillHoldsAfterAThreadEndsInsideIt) {
  NEEDS_POSIX("a pthread_exit that unwinds");
  int runs = 0;
  Mischief() = [&] {
    if (++runs == 1) pthread_exit(nullptr);
  };
  std::thread([&] { ruled.Set(13).IgnoreError(); }).join();
  EXPECT_EQ(ruled.Get(), 0);
  EXPECT_OK(ruled.Set(13));
  EXPECT_EQ(runs, 2);
}

TEST_F(UserCodeTest, ThrowAtFirstReadOrDefinitionCanBeRetried) {
  Mischief() = [] { throw std::runtime_error("hook"); };
  EXPECT_THROW(Define<int>("t_late", 13, {.check = &MisbehaveOn}),
               std::runtime_error);
  auto& late = Define<int>("t_late", 0, {.check = &MisbehaveOn});
  setenv("T_LATE", "13", 1);
  EXPECT_THROW((void)late.Get(), std::runtime_error);
  unsetenv("T_LATE");
  EXPECT_EQ(late.Get(), 0);
  ExpectUsable();
}

TEST_F(UserCodeTest, CallbackThatThrowsStopsNeitherTheChangeNorOtherCallbacks) {
  std::vector<int> heard;
  const auto first = other.OnChange([&](int v) {
    if (v == 13) throw std::runtime_error("callback");
    heard.push_back(-v);
  });
  const auto second = other.OnChange([&](int v) { heard.push_back(v); });
  EXPECT_THROW(other.Set(13).IgnoreError(), std::runtime_error);
  ExpectUsable();
  EXPECT_THAT(heard, ElementsAre(0, 0, 13, -1, 1, -2, 2));
}
#endif

}  // namespace
}  // namespace test
