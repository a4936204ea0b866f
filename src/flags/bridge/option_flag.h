// Options as real Abseil flags.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "core/name_table.h"

KNOBS_INTERNAL_BEGIN

// True if Abseil has this flag from AddAbseilFlagLocked.
bool IsKnobsFlag(const absl::CommandLineFlag& flag);

// Abseil must have no flag of this name yet.
void AddAbseilFlagLocked(const Name& name)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(flags_mutex);

// Calls `parse`. The flags of knobs that Abseil parses in it do not take
// effect, but are returned, each as its name and text.
using CollectedFlags = std::vector<std::pair<std::string_view, std::string>>;
CollectedFlags CollectFlags(const std::function<void()>& parse);

KNOBS_INTERNAL_END
