// Splits a command line into flags and the rest, by Abseil's syntax.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

enum class FlagArity : uint8_t { kNotAFlag, kNoValue, kValue };

// One flag or positional argument from before any "--".
struct Token {
  enum class Is : uint8_t {
    kPositional,
    kKnownFlag,
    kUnknownFlag,
    kFlagAfterFalseDash,  // A positional such as "–name", with an en dash.
  };

  Is is = Is::kPositional;
  size_t index = 0;            // In argv.
  size_t count = 1;            // 2 for "--name value".
  std::string_view written{};  // The argument up to its value.
  std::string_view name{};
  std::string_view text{};  // The value of a known flag.
  absl::Status error{};     // Why the flag is written wrongly.

  // True if Abseil would take the flag in spite of `error`, or would print the
  // value beside its own error. That value may be a secret.
  bool unsafe_for_abseil = false;
};

// Looks among the options and the built-in flags.
FlagArity KnobsFlagArity(std::string_view name);

// True if `argument` is the flag of a secret option.
bool IsSecretFlag(std::string_view argument);

// Returns `name` with "-" for each typographic dash.
std::string WithPlainDashes(std::string_view name);

// `lookup` says which names are flags. This also warns of a bool flag that is
// followed by a word such as "false".
std::vector<Token> ScanArguments(absl::Span<const char* const> argv,
                                 FlagArity (*lookup)(std::string_view name));

KNOBS_INTERNAL_END
