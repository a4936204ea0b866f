// Writes the JSON dump and the text table to a directory.

#ifndef KNOBS_SRC_REPORT_SUMMARY_H_
#define KNOBS_SRC_REPORT_SUMMARY_H_

#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "option/layer.h"

namespace knobs::internal {

// Replaces each file atomically, and only once both are fully written.
absl::Status WriteSummaryFiles(const std::filesystem::path& directory,
                               const std::vector<LayerPtr>& winners);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REPORT_SUMMARY_H_
