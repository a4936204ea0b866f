// Writes a JSON Schema of config files, for editors.

#pragma once

#include <string>
#include <vector>

#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

std::string JsonSchema(const std::vector<Entry*>& entries);

KNOBS_INTERNAL_END
