// Config files and directories as a source of values.

#pragma once

#include <memory>
#include <string>

#include "core/proposal.h"
#include "files/contents.h"

KNOBS_INTERNAL_BEGIN

// Reads a path and proposes its values, in place of what the same path gave
// before. It becomes the latest of the files.
void ProposeFile(const std::string& path, bool ignore_unknown,
                 Proposal& proposal);

// Gives `update` the values in `contents`, and `proposal` any errors.
void LoadContents(const std::shared_ptr<const PathContents>& contents,
                  bool ignore_unknown, SourceUpdate& update,
                  Proposal& proposal);

KNOBS_INTERNAL_END
