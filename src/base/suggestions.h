// Guesses which name was meant.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// True if the names differ, case aside, by at most one slip: a character added,
// dropped or changed, or two neighbours swapped. This is the test for a name
// that may well be another program's. Two slips would take DATABASE_HOST for
// DATABASE_PORT, and in a short name even one makes another word.
bool LooksLikeTypo(std::string_view given, std::string_view known);

// Returns "; did you mean a or b?" for the nearest of `known`, each after
// `prefix`, or "" if none is near.
std::string DidYouMean(std::string_view given,
                       const std::vector<std::string_view>& known,
                       std::string_view prefix = "");

// Returns the NotFound error for `name`, which suggests the nearest of `known`.
absl::Status UnknownOption(std::string_view name,
                           const std::vector<std::string_view>& known);

KNOBS_INTERNAL_END
