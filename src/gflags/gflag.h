// The adapter for the program's own gflags.

#pragma once

#include <string>
#include <string_view>

#include "flags/adopt.h"

KNOBS_INTERNAL_BEGIN

// Returns every gflag but gflags' own and those for which `is_mirror` is true.
ForeignFlags ProgramGflags(bool (*is_mirror)(const std::string& name));

bool GflagsHas(std::string_view name);

KNOBS_INTERNAL_END
