// knobs::ReadFlagsFromVariable.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

absl::Status ParseVariableLine(const std::string& variable);

KNOBS_INTERNAL_END
