// Searches this thread's stack of overrides. Guards and scopes push and pop
// themselves, in thread_state.h.

#ifndef KNOBS_SRC_THREAD_OVERRIDE_STACK_H_
#define KNOBS_SRC_THREAD_OVERRIDE_STACK_H_

#include <memory>
#include <string>
#include <vector>

#include "knobs/internal/thread_state.h"
#include "option/entry.h"
#include "option/layer_set.h"

namespace knobs::internal {

// Returns the word of the override that this thread sees, or null. The word
// lives until that override ends.
inline const Word* FindOverrideWord(const Entry& entry) {
  const uint32_t slot = entry.published.slot();
  if (slot == 0) return nullptr;
  for (const Frame* at = this_thread.top; at != nullptr; at = at->below) {
    if (at->slot == slot) return &static_cast<const Guard*>(at)->word;
    if (!at->is_scope()) continue;
    const LayerSet* layers = static_cast<const Scope*>(at)->layers;
    const Layer* layer = layers ? layers->Find(entry).get() : nullptr;
    return layer != nullptr ? &layer->word : nullptr;
  }
  return nullptr;
}

// Returns every override that no scope hides, newest first.
absl::InlinedVector<LayerPtr, 8> VisibleOverrides();

// Returns the overrides that this thread sees, or null if there are none.
std::shared_ptr<const LayerSet> CaptureOverrides();

}  // namespace knobs::internal

#endif  // KNOBS_SRC_THREAD_OVERRIDE_STACK_H_
