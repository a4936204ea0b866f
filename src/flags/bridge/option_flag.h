// Options as real Abseil flags.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "registry/name_table.h"

KNOBS_INTERNAL_BEGIN

// Returns the option that has this name or is expected to, or null. This
// evaluates nothing.
Entry* OwnerOf(const Name& name);

// Abseil must have no flag of this name yet.
void AddAbseilFlagLocked(const Name& name)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(mirror_mutex);

// Calls `parse`. The flags of knobs that Abseil parses in it do not take
// effect, but are returned, each as its name and text.
using CollectedFlags = std::vector<std::pair<std::string_view, std::string>>;
CollectedFlags CollectFlags(const std::function<void()>& parse);

KNOBS_INTERNAL_END
