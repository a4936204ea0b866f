// Config files and directories as a source of values.

#pragma once

#include <string>
#include <string_view>

#include "core/proposal.h"

KNOBS_INTERNAL_BEGIN

// Reads a path and proposes its values, in place of what the same path gave
// before. It becomes the latest of the files.
void ProposeFile(const std::string& path, const HowToLoad& how,
                 Proposal& proposal);

// The same for PATH or FORMAT:PATH, as --knobs_file takes it.
void ProposeFileArgument(std::string_view argument, HowToLoad how,
                         Proposal& proposal);

KNOBS_INTERNAL_END
