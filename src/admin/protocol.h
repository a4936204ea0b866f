// What the API's server and its client agree on.

#pragma once

#include <cstddef>

#include "absl/time/time.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

inline constexpr size_t kMaxAdminBodyBytes = size_t{1} << 20U;
inline constexpr absl::Duration kLongestLifetime = absl::Hours(100'000);

KNOBS_INTERNAL_END
