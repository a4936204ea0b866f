// knobs::ParseCommandLine.
//
// knobs reads the line and its flagfiles, and reports what is wrong with them.
// Abseil then parses the same flags, so that each ABSL_FLAG is set as it always
// was. It hands the flags of knobs back, and those take effect together.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

std::vector<char*> ParseOwnLine(absl::Span<const char* const> argv);

KNOBS_INTERNAL_END
