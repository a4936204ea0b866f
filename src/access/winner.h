// Finds the layer that wins, for the reads that cannot just load a word.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Returns the process-wide value as the program reads it. This latches a
// kStartup option, and is fatal if the winning layer has an error. Inside the
// user's code, it reads as the UserCodeScope says.
LayerPtr ReadWinner(Entry& entry);

// These return the layers that win on this thread, at one instant. A peek is
// not a read: it latches nothing, and it returns a layer that has an error.
std::vector<LayerPtr> PeekWinners(absl::Span<Entry* const> entries);
inline LayerPtr PeekWinner(Entry& entry) {
  return PeekWinners({&entry}).front();
}

// Returns every layer of an option whose state is `state`, with this thread's
// overrides and the default. The winner is first.
std::vector<LayerPtr> LayersOnThisThread(const Entry& entry,
                                         const State& state);

KNOBS_INTERNAL_END
