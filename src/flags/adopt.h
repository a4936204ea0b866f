// Makes options of the program's ABSL_FLAGs.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Adopts every flag that is not adopted yet, or none.
absl::Status AdoptFlags(const std::string& env_prefix,
                        const std::vector<std::string>& secrets);

KNOBS_INTERNAL_END
