// Config files as a source of values.

#ifndef KNOBS_SRC_SOURCES_CONFIG_FILE_H_
#define KNOBS_SRC_SOURCES_CONFIG_FILE_H_

#include <filesystem>

#include "registry/proposal.h"

namespace knobs::internal {

// Proposes the file's values, in place of what the same path gave before.
void ProposeFile(const std::filesystem::path& path, bool ignore_unknown,
                 Proposal& proposal);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_SOURCES_CONFIG_FILE_H_
