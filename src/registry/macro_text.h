// What the text of a KNOBS_OPTION's arguments tells before they are evaluated.

#pragma once

#include <string_view>
#include <vector>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Compares two lists of arguments. A last comma does not count, and nor do
// blanks outside string literals.
bool SameArguments(std::string_view a, std::string_view b);

// True if the arguments are a literal default and a literal help, with no spec.
// To evaluate those runs none of the user's code, and always gives the same.
bool AreLiterals(std::string_view arguments);

// True if the arguments set `.aliases`, other than through a macro.
bool SetsAliases(std::string_view arguments);

// Returns the aliases that are written as string literals.
std::vector<std::string_view> LiteralAliases(std::string_view arguments);

KNOBS_INTERNAL_END
