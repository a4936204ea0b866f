// What the API's server and its client agree on.

#pragma once

#include <cstddef>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

inline constexpr size_t kMaxAdminBodyBytes = size_t{1} << 20U;

KNOBS_INTERNAL_END
