// Splits a command line into flags and the rest, by Abseil's syntax.

#ifndef KNOBS_SRC_FLAGS_ARGUMENTS_H_
#define KNOBS_SRC_FLAGS_ARGUMENTS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace knobs::internal {

enum class Takes : uint8_t { kNotAFlag, kNoValue, kValue };

// What stands at one place of a command line, before any "--".
struct Token {
  enum class Is : uint8_t {
    kPositional,
    kKnownFlag,
    kUnknownFlag,
    kFlagAfterFalseDash,  // A positional such as "–name", with an en dash.
  };

  Is is = Is::kPositional;
  size_t index = 0;  // In argv.
  size_t count = 1;  // 2 for "--name value".
  std::string_view name{};
  std::string_view text{};  // The value of a known flag.
  absl::Status fault{};     // Why a known flag is written wrongly.
};

// `name` with "-" for each typographic dash.
std::string WithPlainDashes(std::string_view name);

// Warns of a bool flag that is followed by a word such as "false".
std::vector<Token> ScanArguments(std::span<const char* const> argv,
                                 Takes (*lookup)(std::string_view name));

}  // namespace knobs::internal

#endif  // KNOBS_SRC_FLAGS_ARGUMENTS_H_
