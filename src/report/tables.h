// Writes options as tables for people.

#ifndef KNOBS_SRC_REPORT_TABLES_H_
#define KNOBS_SRC_REPORT_TABLES_H_

#include <string>
#include <vector>

#include "option/entry.h"

namespace knobs::internal {

std::string TextTable(const std::vector<LayerPtr>& winners);
std::string MarkdownTable(const std::vector<Entry*>& entries);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REPORT_TABLES_H_
