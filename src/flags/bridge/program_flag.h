// One of the program's own ABSL_FLAGs, with its value as a Value.

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "absl/status/status.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

struct Reflected;

// Returns the name of every flag that Abseil has, of whatever kind.
std::vector<std::string_view> AbseilFlagNames();

// A flag keeps its type if knobs can name that. Any other flag is bare text,
// which only the flag's own parser can check.
class ProgramFlag {
 public:
  // These leave out options, retired flags and other kinds of CommandLineFlag.
  static std::vector<ProgramFlag> All();
  static std::optional<ProgramFlag> Find(std::string_view name);

  const absl::CommandLineFlag& handle() const { return *flag_; }
  std::string_view name() const;
  const Type& type() const;
  bool is_bare_text() const { return reflected_ == nullptr; }
  bool is_abseils_own() const;
  bool help_is_stripped() const;

  // True once the flag has been on Abseil's command line.
  bool given() const;

  Value Default() const;
  Value Read() const;

  // Like Read, but Write restores the result exactly, whatever its text is.
  Value Save() const;
  static bool IsSaved(const Value& bare_text);

  // Returns the value that Abseil would make of `text`, if any. Bare text is
  // not checked.
  std::optional<Value> Parse(std::string_view text) const;

  // Runs the flag's parser. An error gives the parser's reason, which may be
  // "".
  absl::Status Check(std::string_view text) const;

  // Sets the flag, which calls its OnUpdate. This fails only if the parser
  // refuses bare text. Abseil logs the value when it restores a saved one, so a
  // secret is always set by its text.
  bool Write(const Value& value, bool is_secret) const;

 private:
  explicit ProgramFlag(absl::CommandLineFlag& flag);

  absl::CommandLineFlag* flag_;
  const Reflected* reflected_;
};

KNOBS_INTERNAL_END
