// Prepares the arguments that knobs::ParseCommandLine gives to Abseil's parser.

#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "flags/flagfile.h"

KNOBS_INTERNAL_BEGIN

// True for a flag such as --help or --version.
bool IsUsageFlag(const Token& token);

// Usage flags are left out, and flags that Abseil would not understand are
// written again. Where Abseil would read the flagfiles as knobs has, it is
// given --flagfile itself, because only then does FLAGS_flagfile list them.
// Otherwise it is given their lines.
class AbseilArguments {
 public:
  // `line` was read from `argv`. Both must outlive this object.
  AbseilArguments(absl::Span<const char* const> argv, const CommandLine& line);
  AbseilArguments(const AbseilArguments&) = delete;

  const std::vector<const char*>& argv() const {
    return spell_out_ ? spelt_out_ : top_level_;
  }

  // The mistakes that Abseil would miss, or report without their place, or
  // report with a secret.
  absl::Status status() const { return errors_.ToStatus(); }

 private:
  void Add(const Token& token);

  // Returns other text for the flag if Abseil would refuse what knobs takes.
  std::optional<std::string> CheckValue(const Token& token);

  std::vector<const char*> top_level_;
  std::vector<const char*> spelt_out_;
  bool spell_out_;
  std::deque<std::string> texts_;
  Errors errors_;
};

KNOBS_INTERNAL_END
