// Turns a config file into proposed values.

#ifndef KNOBS_SRC_FILES_LOAD_H_
#define KNOBS_SRC_FILES_LOAD_H_

#include <filesystem>

#include "knobs/files.h"
#include "registry/proposal.h"

namespace knobs::internal {

// Proposes the file's values, in place of what the same path gave before.
void ProposeFile(const std::filesystem::path& path, LoadOptions options,
                 Proposal& proposal);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_FILES_LOAD_H_
