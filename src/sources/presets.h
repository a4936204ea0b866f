// Presets as a source of values.

#pragma once

#include <string_view>

#include "knobs/preset.h"
#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

absl::Status AddPreset(std::string_view name, Preset preset);
void ProposePreset(std::string_view name, Proposal& proposal);

KNOBS_INTERNAL_END
