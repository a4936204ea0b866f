// What help says about one flag.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "option/entry.h"
#include "registry/naming.h"

KNOBS_INTERNAL_BEGIN

// Returns prose that is safe to print, with its line breaks.
std::string PrintableLines(std::string_view text);

// The option's help, with any notice that it is deprecated.
std::string DescriptionOf(const Entry& entry);

// Short notes such as "repeatable" and "variable APP_N". They leave out the
// type, the limits and the default.
std::vector<std::string> NotesOn(const Entry& entry);

// These give the text of Abseil's own help. `name` is the option's or an alias.
std::string HelpFor(const Entry& entry, std::string_view name);
std::string HelpFor(const BuiltinFlag& flag);

KNOBS_INTERNAL_END
