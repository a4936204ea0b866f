#include "knobs/internal/read.h"

#include "access/resolve.h"
#include "registry/user_code.h"
#include "thread/override_stack.h"
#include "thread/read_cache.h"

namespace knobs::internal {
namespace {

// Returns the word that a read should load, or null if the read needs Resolve.
const Word* FindWord(const Entry& entry, Overrides overrides) {
  if (overrides == Overrides::kUse) {
    if (const Word* word = FindOverrideWord(entry)) return word;
  }
  return entry.published.ready() ? &entry.published.word() : nullptr;
}

ABSL_ATTRIBUTE_NOINLINE Word ResolveWord(Entry& entry) {
  return Resolve(entry)->word;
}

}  // namespace

Word ReadWord(Entry& entry, Overrides overrides) {
  const Word* word = FindWord(entry, overrides);
  if (word == nullptr) return ResolveWord(entry);
  const uint32_t slot =
      overrides == Overrides::kUse ? entry.published.slot() : 0;
  if (ABSL_PREDICT_TRUE(slot != 0)) SetShortcut(slot, word);
  return LoadWord(*word);
}

[[gnu::flatten]] Word ReadWordSlow(const Handle& handle) {
  return ReadWord(EntryOf(handle), Overrides::kUse);
}

Lease& OpenView(Entry& entry, Overrides overrides) {
  const Word* word = FindWord(entry, overrides);
  return OpenLease(entry, word, word == nullptr ? Resolve(entry) : nullptr,
                   /*set_shortcut=*/overrides == Overrides::kUse);
}

LayerPtr ReadLayer(Entry& entry) {
  if (IsScalar(entry.type))
    return entry.LayerAt(ReadWord(entry, Overrides::kUse), {});
  Lease& lease = OpenView(entry, Overrides::kUse);
  LayerPtr layer = lease.layer;
  lease.DropView();
  return layer;
}

const Value* FindValueIn(const LayerSet* layers, const Entry& entry) {
  const Layer* layer = layers ? layers->Find(entry).get() : nullptr;
  // The program may see only one value of a kStartup option, so it must get the
  // live one. A rule sees the proposed one.
  if (layer == nullptr ||
      (entry.definition().mutability == Mutability::kStartup &&
       UserCodeScope::Tentative() == nullptr)) {
    return nullptr;
  }
  return &layer->value;
}

}  // namespace knobs::internal
