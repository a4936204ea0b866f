// Options as real Abseil flags, whose list is kept in step with the options.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN



// Calls `parse`. The flags of knobs that Abseil parses in it do not take
// effect, but are returned, each as its name and text.
using CollectedFlags = std::vector<std::pair<std::string_view, std::string>>;
CollectedFlags CollectFlags(const std::function<void()>& parse);

KNOBS_INTERNAL_END
