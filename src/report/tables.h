// Writes options as tables for people.

#pragma once

#include <string>
#include <vector>

#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

std::string TextTable(const std::vector<LayerPtr>& winners);
std::string MarkdownTable(const std::vector<Entry*>& entries);

// A secret differs whenever a source has set it, so that this reveals nothing.
bool DiffersFromDefault(const Layer& winner);

// Returns the help, followed by the option's tags, old names and the like.
std::string HelpWithNotes(const Definition& definition);

KNOBS_INTERNAL_END
