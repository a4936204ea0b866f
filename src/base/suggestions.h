// Guesses which name was meant.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// When names are compared, case does not count, nor does "-" or "." for "_".
inline char Fold(char c) {
  return c == '-' || c == '.'
             ? '_'
             : absl::ascii_tolower(static_cast<unsigned char>(c));
}

// A slip is a character added, dropped or changed, or two neighbours swapped.
bool WithinOneSlip(std::string_view a, std::string_view b);

// Returns "; did you mean a or b?" for the nearest of `known`, each after
// `prefix`, or "" if none is near.
std::string DidYouMean(std::string_view given,
                       const std::vector<std::string_view>& known,
                       std::string_view prefix = "");

// Returns the NotFound error for `name`, which suggests the nearest of `known`.
absl::Status UnknownOption(std::string_view name,
                           const std::vector<std::string_view>& known);

KNOBS_INTERNAL_END
