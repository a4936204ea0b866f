// Writes text into a cell of a Markdown table.

#pragma once

#include <string>
#include <string_view>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Returns GitHub's Markdown that shows `text` as it is, on one line.
std::string Markdown(std::string_view text);

KNOBS_INTERNAL_END
