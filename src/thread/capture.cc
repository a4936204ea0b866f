#include "knobs/internal/capture.h"

#include "thread/override_stack.h"

KNOBS_INTERNAL_BEGIN

void CaptureIn(Frame& top) {
  size_t most = 0;
  const LayerSet* scoped =
      ForEachGuard(&top, [&](const Guard& /*guard*/) { ++most; });
  if (scoped != nullptr) most += scoped->size();
  if (most == 0) return;
  LayerSet* set = LayerSet::New(most);
  top.layers = set;
  ForEachGuard(&top, [set](const Guard& guard) {
    // A layer copies a place in a plugin, which the set may outlive.
    const bool needs_layer =
        !IsScalar(guard.entry->type) || !StaysLoaded(guard.site.file);
    set->Add(
        {guard.entry, guard.word, guard.site,
         needs_layer ? guard.entry->LayerAt(guard.word, guard.site) : nullptr});
  });
  if (scoped == nullptr) return;
  for (const LayerSet::Item& item : *scoped) set->Add(item);
}

KNOBS_INTERNAL_END
