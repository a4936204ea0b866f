// Searches this thread's stack of overrides. Guards and scopes push and pop
// themselves, in guard_and_scope.h.

#pragma once

#include <vector>

#include "knobs/internal/guard_and_scope.h"
#include "knobs/internal/layer_set.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Calls `use` with each guard that no scope hides, newest first. Returns the
// overrides beneath those guards, or null.
template <typename Use>
const LayerSet* ForEachGuard(const Frame* top, Use use) {
  for (; top != nullptr && !top->is_scope(); top = top->below) {
    if (top->slot != 0) use(static_cast<const Guard&>(*top));
  }
  return top != nullptr ? top->layers : nullptr;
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
  if (at == nullptr || at->layers == nullptr) return nullptr;
  const LayerSet::Item* item = at->layers->Find(entry);
  return ABSL_PREDICT_TRUE(item != nullptr) ? &item->word : nullptr;
}

// Returns the overrides that no scope hides, newest first. With `only`, it
// returns those of that one option.
std::vector<LayerPtr> VisibleOverrides(const Entry* only = nullptr);

KNOBS_INTERNAL_END
