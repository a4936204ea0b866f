// Writes a script with which bash completes flags and their choices.

#pragma once

#include <string>
#include <string_view>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// `program` is the command's name or path.
std::string BashCompletion(std::string_view program);

KNOBS_INTERNAL_END
