// Config files as a source of values.

#pragma once

#include <filesystem>

#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// Proposes the file's values, in place of what the same path gave before. If
// the proposal is outdated after its commit, make a new one.
void ProposeFile(const std::filesystem::path& path, bool ignore_unknown,
                 Proposal& proposal);

KNOBS_INTERNAL_END
