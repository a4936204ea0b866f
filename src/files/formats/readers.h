// The readers of each format. Each knows one syntax, and no options. An error
// gives the line and the cause. It quotes nothing from the file, which may hold
// secrets.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "value/json.h"

KNOBS_INTERNAL_BEGIN

enum class Format : uint8_t { kJson, kYaml, kToml, kIni, kEnv, kFlags };

// A format's name is its extension, in any case.
std::optional<Format> FormatNamed(std::string_view name);
std::string FormatNames();  // For people.

// `name` has no directory.
std::optional<Format> FormatOfFile(std::string_view name);

// These return a map, as ReadJson does. What no option can take is a kFlaw in
// it, which matters only if an option reads that key.
absl::StatusOr<Value> ReadYaml(std::string_view text);
absl::StatusOr<Value> ReadToml(std::string_view text);
absl::StatusOr<Value> ReadIni(std::string_view text);

// Text that is copied from a web page may have this character, which nobody
// sees.
inline bool HasNoBreakSpaceAround(std::string_view bare) {
  return StartsWith(bare, "\xc2\xa0") || EndsWith(bare, "\xc2\xa0");
}
inline constexpr const char* kNoBreakSpace =
    "begins or ends with a no-break space; remove that, or put the value in "
    "quotes";

// True if text begins as C:\dir or \\host\share does, with no doubled backslash
// to show that its writer thought of escapes.
bool IsWindowsPath(std::string_view text);

// One line of a file of environment variables, such as:
//
//   export APP_NAME="a b"  # A comment.
struct Assignment {
  std::string_view name;
  int line = 0;
  std::string text{};  // It is yet to be expanded, so it has "$${" for "\${".
  // Says what is wrong with the value. That matters only if an option reads it.
  const char* flaw = nullptr;
  // What the value has outside quotes. An assignment in this may have been
  // meant to stand alone.
  std::string_view unquoted{};
  bool is_bare = false;     // The line has only a name.
  bool is_literal = false;  // The value is in single quotes.
};

// `take` returns the cause of an error, or null.
absl::Status ReadEnvFile(
    std::string_view text,
    absl::FunctionRef<const char*(const Assignment&)> take);

// Calls `take` for each line of a flagfile that is no comment, until that
// returns false. The line has no whitespace in front. Returns the number of a
// line that has a stray carriage return, or else 0.
size_t ReadFlagfileLines(
    std::string_view text,
    absl::FunctionRef<bool(std::string_view line, size_t number)> take);
inline constexpr const char* kStrayReturn =
    "a carriage return may or may not end a line here; save the file with LF "
    "or CRLF";

KNOBS_INTERNAL_END
