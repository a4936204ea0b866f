// Searches this thread's stack of overrides. Guards and scopes push and pop
// themselves, in thread_state.h.

#pragma once

#include <memory>

#include "absl/container/inlined_vector.h"
#include "knobs/internal/thread_state.h"
#include "option/entry.h"
#include "option/layer_set.h"

KNOBS_INTERNAL_BEGIN

// `scope` is a Scope or null.
inline const LayerSet* ScopedLayers(const Frame* scope) {
  return scope ? static_cast<const Scope*>(scope)->layers : nullptr;
}

// Returns the word of the override that this thread sees, or null. The word
// lives until that override ends.
inline const Word* FindOverrideWord(const Entry& entry) {
  const uint32_t slot = entry.published.slot();
  if (slot == 0) return nullptr;
  const Frame* at = this_thread.top;
  while (at != nullptr && ABSL_PREDICT_FALSE(!at->is_scope())) {
    if (at->slot == slot) return &static_cast<const Guard*>(at)->word;
    at = at->below;
  }
  const LayerSet* layers = ScopedLayers(at);
  const Layer* layer = layers ? layers->Find(entry).get() : nullptr;
  return ABSL_PREDICT_TRUE(layer != nullptr) ? &layer->word : nullptr;
}

// Returns the overrides that no scope hides, newest first. Of an option's
// guards it gives only the newest, except for the option `in_full`.
absl::InlinedVector<LayerPtr, 8> VisibleOverrides(
    const Entry* in_full = nullptr);

// Returns the overrides that this thread sees, or null if there are none.
std::shared_ptr<const LayerSet> CaptureOverrides();

KNOBS_INTERNAL_END
