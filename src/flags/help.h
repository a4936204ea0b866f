// The page that --help prints, and what Abseil's own help says of knobs' flags.

#pragma once

#include <string>
#include <string_view>

#include "flags/bridge/parser.h"
#include "flags/catalog.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN

// Returns the whole page: flags under headings, in two columns.
std::string HelpPage(const Usage& usage);

// Returns only the lists of knobs' flags, to go beside another parser's help.
std::string HelpForOptions();

// These give the text of Abseil's own help. `name` is the option's or an alias.
std::string HelpFor(const OptionInfo& info, std::string_view name);
std::string HelpFor(const BuiltinFlag& flag);

KNOBS_INTERNAL_END
