// Writes options as tables for people.

#pragma once

#include <string>
#include <vector>

#include "option/entry.h"

namespace knobs::internal {

std::string TextTable(const std::vector<LayerPtr>& winners);
std::string MarkdownTable(const std::vector<Entry*>& entries);

}  // namespace knobs::internal
