// Finds the value that wins on this thread, where loading a word is not enough.
// A *peek* is no read by the program: it freezes nothing, and its result may
// have an error.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "option/entry.h"
#include "thread/override_stack.h"

KNOBS_INTERNAL_BEGIN

// True if an option's value on this thread may be its default under this
// thread's overrides.
inline bool FollowsOverrides(const Entry& entry) {
  return entry.derived() && entry.spec().mutability == Mutability::kScoped &&
         MayHaveOverrides();
}

// A derived option under this thread's overrides, apart from its own.
struct OnThisThread {
  DerivationPtr derivation;
  LayerPtr default_layer;
  LayerPtr winner;
};
OnThisThread DeriveOnThisThread(Entry& entry);

Reading Peek(Entry& entry, Overrides overrides);

// These read as the program does, which freezes a kStartup option. The second
// is fatal on an error, unless the process-wide value can stand in. Inside the
// user's code, they read as the UserCodeScope says.
Reading TryRead(Entry& entry, Overrides overrides);
Reading Read(Entry& entry, Overrides overrides);

// Returns a layer for a reading. A scalar's has a placeholder for its origin.
inline LayerPtr LayerOf(const Reading& reading) {
  return reading.layer ? reading.layer
                       : reading.entry->LayerAt(reading.word, {});
}

// These return the layers that win at one instant, in the process and on this
// thread.
std::vector<LayerPtr> PeekGlobals(absl::Span<Entry* const> entries);
std::vector<LayerPtr> PeekWinners(absl::Span<Entry* const> entries);

// Like PeekWinners, but falls back to the process-wide value on an error, and
// omits the options that still fail.
std::vector<LayerPtr> ReadableWinners(absl::Span<Entry* const> entries);
inline LayerPtr PeekWinner(Entry& entry) {
  return PeekWinners({&entry}).front();
}

// All that decides an option's value on this thread.
struct Standing {
  std::vector<LayerPtr> layers;  // The winner is first, and the default last.
  DerivationPtr derivation;
};
std::vector<Standing> PeekStandings(absl::Span<Entry* const> entries);

// These tell of the option's process-wide state.
LayerPtr CurrentDefault(Entry& entry);  // It may come from SetDefault.
DerivationPtr CurrentDerivation(Entry& entry);
std::vector<LayerPtr> LayersOf(const Entry& entry);  // All but the default.
LayerPtr FindLayer(const Entry& entry, const OriginKind& kind);

KNOBS_INTERNAL_END
