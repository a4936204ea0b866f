// Finds the options among the keys of a config file or directory.

#pragma once

#include "core/proposal.h"
#include "files/contents.h"

KNOBS_INTERNAL_BEGIN

// Gives `update` the values in `contents`, and `proposal` any errors. `before`
// says how the path was last loaded.
void LoadContents(const ContentsPtr& contents, const FileState& before,
                  SourceUpdate& update, Proposal& proposal);

KNOBS_INTERNAL_END
