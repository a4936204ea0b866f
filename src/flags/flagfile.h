// Looks through a command line and its flagfiles before Abseil parses them.

#pragma once

#include <vector>

#include "absl/status/status.h"
#include "flags/arguments.h"

KNOBS_INTERNAL_BEGIN

// Reports the mistakes that would make Abseil show a value, or never finish.
// Abseil reports all other mistakes. Only regular files are read, because a
// pipe gives its contents once.
absl::Status CheckBeforeAbseil(const std::vector<Token>& tokens);

KNOBS_INTERNAL_END
