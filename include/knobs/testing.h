// Options in GoogleTest tests. Prefer knobs::Override, which needs none of
// this, unless other threads must see the change.
//
//   TEST(ServerTest, Fast) {
//     knobs::testing::ConfigSaver saver;
//     ASSERT_TRUE(app_fast.Set(true).ok());  // Undone when `saver` ends.
//   }

#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "knobs/config.h"        // IWYU pragma: export
#include "knobs/config_saver.h"  // IWYU pragma: export
#include "knobs/context.h"       // IWYU pragma: export
#include "knobs/internal/test_support.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// Lets ::testing::PrintToStringParamName() name tests after their context.
inline void PrintTo(const Context& context, std::ostream* out) {
  *out << internal::TestName(context);
}

namespace internal {

class LeakListener : public ::testing::EmptyTestEventListener {
 public:
  void OnTestStart(const ::testing::TestInfo& /*test*/) override {
    undo_leaks_ = WatchForLeaks();
  }

  void OnTestEnd(const ::testing::TestInfo& test) override {
    if (undo_leaks_ == nullptr) return;
    for (const std::string& leak : std::exchange(undo_leaks_, nullptr)()) {
      ADD_FAILURE_AT(test.file(), test.line()) << "knobs: " << leak;
    }
  }

 private:
  std::function<std::vector<std::string>()> undo_leaks_;
};

// Fails the tests that have one parameter, before their bodies run.
class FailingListener : public ::testing::EmptyTestEventListener {
 public:
  FailingListener(const Context& parameter, absl::Status error)
      : parameter_(TestName(parameter)), error_(std::move(error)) {}

  void OnTestStart(const ::testing::TestInfo& test) override {
    const std::string_view printed =
        test.value_param() ? test.value_param() : "";
    if (printed.find(parameter_) == std::string_view::npos) return;
    GTEST_FAIL_AT(test.file(), test.line())
        << "knobs: AllValues: " << error_.message();
  }

 private:
  const std::string parameter_;
  const absl::Status error_;
};

// No test is running while parameters are made, so an error has to wait for
// one.
inline std::vector<Context> ParametersOf(
    absl::StatusOr<std::vector<Context>> contexts) {
  if (contexts.ok()) return *std::move(contexts);
  const Context invalid = NewInvalidContext();
  ::testing::UnitTest::GetInstance()->listeners().Append(
      new FailingListener(invalid, contexts.status()));
  return {invalid};
}

}  // namespace internal

namespace testing {

// Sets a variable, or unsets it with std::nullopt, until the scope ends.
// Options see the variable as they would at start-up: Config::Validate reports
// bad text and broken rules, and reading a bad value is fatal. Changing a
// kStartup option that has been read fails the test. As with setenv, no other
// thread may use the environment meanwhile.
class [[nodiscard]] ScopedEnv {
 public:
  [[nodiscard]] ScopedEnv(std::string_view variable,
                          std::optional<std::string_view> text)
      : change_(std::string(variable), std::optional<std::string>(text)) {
    if (!change_.status().ok()) {
      ADD_FAILURE() << "knobs: ScopedEnv: " << change_.status().message();
    }
  }

 private:
  internal::VariableChange change_;
};

// Call once in main, after InitGoogleTest. A test that leaves a value, or a
// guard or scope on its own thread, behind then fails with the option's name,
// and the change is undone.
inline void FailOnLeakedChanges() {
  ::testing::UnitTest::GetInstance()->listeners().Append(
      new internal::LeakListener);
}

// A parameter generator with one Context for each combination of the values of
// bool and enum options. A string option with choices works too. If an option
// cannot take its values as overrides, the suite fails.
//
//   INSTANTIATE_TEST_SUITE_P(All, KernelTest, AllValues(app_x64, app_mode),
//                            ::testing::PrintToStringParamName());
template <typename... T>
auto AllValues(const Option<T>&... options) {
  static_assert(
      ((internal::kIsOneOf<T, bool, std::string> || std::is_enum_v<T>) && ...),
      "knobs: AllValues takes bools, enums and strings with choices");
  return ::testing::ValuesIn(internal::ParametersOf(
      internal::AllCombinations({&internal::EntryOf(options)...})));
}

}  // namespace testing
KNOBS_INTERNAL_END_PUBLIC
