// The readers of JSON, YAML, TOML and .env. Each knows one syntax, and no
// options.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/errors.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

enum class Format : uint8_t { kJson, kYaml, kToml, kEnv };

// `name` has no directory. Case does not count.
inline std::optional<Format> FormatByName(std::string_view name) {
  const std::string lower = Lower(name);
  if (EndsWith(lower, ".json")) return Format::kJson;
  if (EndsWith(lower, ".yaml") || EndsWith(lower, ".yml")) return Format::kYaml;
  if (EndsWith(lower, ".toml")) return Format::kToml;
  if (EndsWith(lower, ".env") || StartsWith(lower, ".env."))
    return Format::kEnv;
  return std::nullopt;
}

// Receives the members of a file's top-level map in order, with any repeated
// keys. Each Key is followed by one value: a Scalar, a Flaw, or a Begin with
// the items or members up to its End.
//
// A reader's own error gives the line and the cause. It quotes nothing from the
// file, which may hold secrets. The sink may have been given members by then.
class TreeSink {
 public:
  virtual void Key(std::string_view key, int line) = 0;

  // A top-level key of YAML that only holds anchors. No value follows.
  virtual void SkippedKey(std::string_view key, int line) = 0;

  // If `as_float` is a number, a float option takes it in place of the string.
  // `is_folded` says that YAML has put spaces for line breaks in bare text.
  virtual void Scalar(Value value, std::string_view as_float,
                      bool is_folded) = 0;

  // Stands for a value that no option can take. `why` says what is wrong.
  virtual void Flaw(const char* why) = 0;

  virtual void Begin(Kind list_or_map) = 0;
  virtual void End() = 0;

 protected:
  ~TreeSink() = default;
};

// The top-level map is the first level.
inline constexpr size_t kMaxDepth = 32;

inline absl::Status ErrorAt(size_t line, std::string_view why) {
  return InvalidArgument(Cat("line ", line, ": ", why));
}
inline absl::Status TooDeep(size_t line) {
  return ErrorAt(line,
                 Cat("nested deeper than the limit of ", kMaxDepth, " levels"));
}

absl::Status ReadJson(std::string_view text, TreeSink& sink);

// Each scalar but null is given as a string of its text.
absl::Status ReadYaml(std::string_view text, TreeSink& sink);

// Each scalar is given as a string. That of a number, bool or date is its text
// in the file.
absl::Status ReadToml(std::string_view text, TreeSink& sink);

// One line of a file of environment variables, such as:
//
//   export APP_NAME="a b"  # A comment.
struct Assignment {
  std::string_view name;
  int line = 0;
  std::string text{};

  // Says what is wrong with the value. That matters only if an option reads it.
  const char* flaw = nullptr;

  // What the value has outside quotes. An assignment in this
  // may have been meant to stand alone.
  std::string_view unquoted{};

  bool is_bare = false;  // The line has only a name.
};

// An error gives the line and the cause, and quotes nothing from the file.
// `take` returns such a cause, or null.
absl::Status ReadEnvFile(
    std::string_view text,
    absl::FunctionRef<const char*(const Assignment&)> take);

KNOBS_INTERNAL_END
