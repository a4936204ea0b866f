// The compiled half of the test kit. It does not use GoogleTest, so the kit
// works with whichever GoogleTest a program has.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "knobs/context.h"

KNOBS_INTERNAL_BEGIN

// Returns a function to call once, on this thread. That function undoes the
// values, guards and scopes that were added meanwhile, and describes each.
std::function<std::vector<std::string>()> WatchForLeaks();

// Sets or unsets a variable while it lives, and has the options read it as they
// would at start-up.
class VariableChange {
 public:
  VariableChange(std::string variable, const std::optional<std::string>& text);
  VariableChange(const VariableChange&) = delete;
  VariableChange& operator=(const VariableChange&) = delete;
  ~VariableChange();

  const absl::Status& status() const { return status_; }

 private:
  std::string variable_;
  std::optional<std::string> old_text_;
  std::shared_ptr<const void> shown_;  // Shows the variable in a DefaultsOnly.
  absl::Status status_;
};

// Returns one context for each combination of the options' values.
absl::StatusOr<std::vector<Context>> AllCombinations(
    const std::vector<Entry*>& entries);

// Returns a context with no overrides, and with a TestName that no other has.
Context NewInvalidContext();

// Describes `context` in the characters that GoogleTest allows in a test's
// name.
std::string TestName(const Context& context);

KNOBS_INTERNAL_END
