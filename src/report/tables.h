// Writes options as tables for people.

#pragma once

#include <string>
#include <vector>

#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

std::string TextTable(const std::vector<LayerPtr>& winners);
std::string MarkdownTable(const std::vector<Entry*>& entries);

KNOBS_INTERNAL_END
