// Finds the layer that wins, for the reads that cannot just load a word.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "option/entry.h"

namespace knobs::internal {

// Returns the process-wide value as the program reads it. This latches a
// kStartup option, and is fatal if the winning layer has an error.
LayerPtr Resolve(Entry& entry);

// These return the layers that win on this thread, at one instant. A peek is
// not a read: it latches nothing, and it returns a layer that has an error.
std::vector<LayerPtr> PeekAll(absl::Span<Entry* const> entries);
inline LayerPtr Peek(Entry& entry) { return PeekAll({&entry}).front(); }

}  // namespace knobs::internal
