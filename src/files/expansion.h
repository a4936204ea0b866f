// Expands ${NAME} and ${NAME:-text} in the values of config files.

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/variables.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

inline bool MayExpand(std::string_view text) {
  return text.find("${") != std::string_view::npos;
}

// Returns the NAME of text that is wholly ${NAME} or ${NAME:-text}, or else "".
std::string_view OnlyVariableIn(std::string_view text);

// Why a secret with such text is refused, in a format that is not expanded.
inline constexpr const char* kNotExpanded =
    "this format does not expand ${NAME}; give the secret by its own variable, "
    "or use YAML";

struct Expansion {
  std::string text;
  std::set<std::string> variables{};  // Those whose values it has.
};

// One expander serves a whole source, and limits what all of its values add.
class Expander {
 public:
  // An error shows no part of text that `is_secret`.
  absl::StatusOr<Expansion> Expand(std::string_view text, bool is_secret);

  // The earlier lines of a .env file, which stand in for unset variables.
  std::map<std::string, Expansion, std::less<>> assigned;

 private:
  std::optional<Expansion> Find(const std::string& name);

  Variables variables_;
  size_t added_bytes_ = 0;
};

KNOBS_INTERNAL_END
