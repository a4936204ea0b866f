// Config files and directories as a source of values.

#pragma once

#include <string>

#include "base/contents.h"
#include "registry/proposal.h"
#include "sources/ignored_keys.h"

KNOBS_INTERNAL_BEGIN

// Reads a path and proposes its values, in place of what the same path gave
// before. If the proposal is outdated after its commit, make a new one.
void ProposeFile(const std::string& path, FileOptions options,
                 Proposal& proposal);

// The same for contents that have been read. `how.file` must be set.
void ProposeContents(const std::string& absolute_path,
                     const PathContents& contents, const Replacement& how,
                     Proposal& proposal, IgnoredKeys& ignored);

absl::Status WithdrawFile(const std::string& path);

KNOBS_INTERNAL_END
