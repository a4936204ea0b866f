// Writes options as JSON. Users keep dumps, so what JsonValues writes must load
// in every later release.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Takes the options in name order.
absl::StatusOr<std::string> JsonValues(const std::vector<LayerPtr>& winners);

KNOBS_INTERNAL_END
