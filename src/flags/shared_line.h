// knobs::ParseKnownFlags.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

absl::StatusOr<std::vector<std::string>> ParseSharedLine(
    absl::Span<const char* const> argv);

KNOBS_INTERNAL_END
