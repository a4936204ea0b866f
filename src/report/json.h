// Writes options as JSON. Users keep dumps, so what JsonValues writes must load
// in every later release.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Both take their options in name order.
absl::StatusOr<std::string> JsonValues(const std::vector<LayerPtr>& winners);
std::string JsonSchema(const std::vector<Entry*>& entries);

KNOBS_INTERNAL_END
