// Config files and directories as a source of values.

#pragma once

#include <string>

#include "core/proposal.h"

KNOBS_INTERNAL_BEGIN

// Reads a path and proposes its values, in place of what the same path gave
// before. It becomes the latest of the files.
void ProposeFile(const std::string& path, bool ignore_unknown,
                 Proposal& proposal);

KNOBS_INTERNAL_END
