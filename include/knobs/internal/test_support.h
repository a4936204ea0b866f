// The compiled half of the test kit. It does not use GoogleTest, so the kit
// works with whichever GoogleTest a program has.

#ifndef KNOBS_INTERNAL_TEST_SUPPORT_H_
#define KNOBS_INTERNAL_TEST_SUPPORT_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "knobs/context.h"
#include "knobs/internal/handle.h"

namespace knobs::internal {

// The registry and this thread's overrides at one moment.
class Checkpoint {
 public:
  Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint();

  // Brings back layers, latches and presets, and retires what Define made.
  void Restore() const;

  // Undoes the values, guards and scopes added since, and describes each.
  std::vector<std::string> UndoLeaks() const;

 private:
  struct Rep;
  std::unique_ptr<const Rep> rep_;
};

// Sets or unsets a variable, and has its options read it as they would at
// start-up. `Undo` brings back the old text, whatever has been read meanwhile.
class VariableChange {
 public:
  VariableChange(std::string variable, const std::optional<std::string>& text);

  const absl::Status& status() const { return status_; }
  void Undo() const;

 private:
  std::string variable_;
  std::optional<std::string> old_text_;
  absl::Status status_;
};

// One context for each combination of the options' values.
std::vector<Context> AllCombinations(const std::vector<Entry*>& entries);

// `context` in the characters that GoogleTest allows in a test's name.
std::string TestName(const Context& context);

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_TEST_SUPPORT_H_
