// Splits a command line into flags and the rest, by Abseil's syntax, and
// reports the flags that are unknown or miswritten.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

enum class FlagArity : uint8_t { kNotAFlag, kNoValue, kValue };

// Whose arguments they are.
enum class Line : uint8_t {
  kOwn,         // ParseCommandLine's. Every Abseil flag is known.
  kShared,      // ParseKnownFlags'. Another parser has the unknown flags.
  kInVariable,  // ReadFlagsFromVariable's. Only knobs' flags may be there.
};

inline constexpr std::string_view kFlagfileFlag = "flagfile";

// One flag or positional argument from before any "--".
struct Token {
  enum class Is : uint8_t { kPositional, kKnownFlag, kUnknownFlag };

  Is is = Is::kPositional;
  // The name is known, but follows a typographic dash or has no "=" after it.
  bool miswritten = false;
  bool respelt = false;  // The name was written with "-" for "_".
  const char* const* argument = nullptr;  // The first of its arguments.
  size_t count = 1;                       // 2 for "--name value".
  std::string_view written{};             // The argument up to its value.
  std::string_view name{};
  std::string_view text{};  // A flag's value.
  absl::Status error{};     // Why the flag is written wrongly.

  // True if Abseil would take the flag in spite of `error`, or would print the
  // value beside its own error. That value may be a secret.
  bool unsafe_for_abseil = false;

  // The flagfile and line, or the variable, if the flag is not in argv itself.
  std::string place{};
};

// Puts a token's place, if it has one, before an error's message.
absl::Status AtPlace(std::string_view place, const absl::Status& status);

// Looks among the options and the built-in flags.
FlagArity KnobsFlagArity(std::string_view name);

// For an argument of ParseCommandLine, such as "--nox" or "--x=1".
FlagArity ArityOfArgument(std::string_view argument);

// Returns an error if a secret is given inside the value of a flag that would
// show it.
absl::Status CheckNoSecretInside(std::string_view name, std::string_view text);

// Returns `text` without the plain or typographic dashes that it starts with.
std::string_view SkipAnyDashes(std::string_view text);

// `arguments` does not have the program's name. This also warns of a bool flag
// before a word such as "false", and of a value that looks like a flag.
std::vector<Token> ScanArguments(absl::Span<const char* const> arguments,
                                 Line line);

// For a line that has no other parser. Returns an error for each unknown flag
// that is not `excused`. A miswritten flag has an error of its own.
absl::Status CheckUnknownFlags(
    const std::vector<Token>& tokens, Line line,
    const std::function<bool(const Token&)>& excused);

// On a shared line, an unknown flag is probably the other parser's. So this
// only warns, and only of a flag that is one typo from one of knobs'.
void WarnOfUnknownFlags(const std::vector<Token>& tokens);

KNOBS_INTERNAL_END
