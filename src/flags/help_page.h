// The page that --help prints: flags under headings, in two columns.

#pragma once

#include <string>

#include "flags/bridge/parser.h"

KNOBS_INTERNAL_BEGIN

// Returns the whole page. `usage` asks for help.
std::string HelpPage(const Usage& usage);

// Returns only the lists of knobs' flags, to go beside another parser's help.
std::string HelpForOptions();

KNOBS_INTERNAL_END
