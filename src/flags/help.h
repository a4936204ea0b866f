// The text that --help shows for a flag, beside its name and default.

#pragma once

#include <string>
#include <string_view>

#include "flags/given_flags.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// `name` is the option's own or an alias.
std::string HelpFor(const Entry& entry, std::string_view name);
std::string HelpFor(const BuiltinFlag& flag);

KNOBS_INTERNAL_END
