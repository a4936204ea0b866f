// Finds the options among the lines of a flagfile that is a source of its own.
// One that --flagfile names is a part of the command line instead.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "core/keys.h"

KNOBS_INTERNAL_BEGIN

// Returns an error in the syntax. `keys` is given every other error.
absl::Status LoadFlagfile(std::string_view text, KeyLoader& keys);

// True if the option's flag needs no value, and has a form with "no".
bool IsSwitch(const Entry& entry);

// True if an option's flag follows other text in the value on a flagfile's
// line.
bool RunsOn(std::string_view value);
inline constexpr const char* kRunsOn =
    "runs on into a second flag; give each its own line, or if you mean it, "
    "use a config file";

KNOBS_INTERNAL_END
