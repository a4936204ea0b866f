#include "knobs/internal/capture.h"

#include "thread/override_stack.h"

KNOBS_INTERNAL_BEGIN

[[gnu::flatten]] LayerSetPtr CaptureIn(Frame& top) {
  size_t most = 0;
  const LayerSet* scoped =
      ForEachGuard(&top, [&](const Guard& /*guard*/) { ++most; });
  if (scoped != nullptr) most += scoped->size();
  if (most == 0) return {};
  LayerSet* set = LayerSet::New(most, /*references=*/2);
  top.layers = set;
  ForEachGuard(&top, [set](const Guard& guard) {
    Entry& entry = *guard.entry;
    // A layer copies a place in a plugin, which the set may outlive.
    const bool needs_layer =
        !IsScalar(entry.type) || !StaysLoaded(guard.site.file);
    set->Add(entry, guard.word, guard.site,
             needs_layer ? entry.LayerAt(guard.word, guard.site) : nullptr);
  });
  if (scoped != nullptr) {
    for (const LayerSet::Item& item : *scoped)
      set->Add(*item.entry, item.word, item.site, item.layer);
  }
  return LayerSetPtr(set);
}

KNOBS_INTERNAL_END
