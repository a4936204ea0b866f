// The forms in which options are written out.

#ifndef KNOBS_SRC_FILES_REPORT_H_
#define KNOBS_SRC_FILES_REPORT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "registry/entry.h"

namespace knobs::internal {

// An option with the layer that wins on this thread.
struct Row {
  const Entry* entry;
  Layer winner;
};

// Every option by name, at one instant. This is no read.
std::vector<Row> Survey();

// In json_writer.cc.
absl::StatusOr<std::string> JsonValues(const std::vector<Row>& rows);
std::string JsonSchema(const std::vector<Row>& rows);

// In tables.cc.
std::string TextTable(const std::vector<Row>& rows);
std::string MarkdownTable(const std::vector<Row>& rows);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_FILES_REPORT_H_
