// What AdoptOptions mean, for the flags of any library.

#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/adoption.h"
#include "knobs/flags.h"

KNOBS_INTERNAL_BEGIN

using ForeignFlags = std::vector<std::unique_ptr<const ForeignFlag>>;

// `flags` are all of the program's flags in one library, adopted or not.
absl::Status AdoptFlags(ForeignFlags flags, const AdoptOptions& options);

// Returns the last `.env_prefix` that was not empty.
std::string_view LastAdoptedPrefix();

KNOBS_INTERNAL_END
