#include "knobs/internal/read.h"

#include "access/winner.h"
#include "registry/user_code.h"
#include "thread/override_stack.h"
#include "thread/read_cache.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns the word that a read should load, or null if the read needs
// ReadWinner.
const Word* FindWord(const Entry& entry, Overrides overrides) {
  if (overrides == Overrides::kUse) {
    if (const Word* word = FindOverrideWord(entry)) return word;
  }
  return entry.published.ready() ? &entry.published.word() : nullptr;
}

ABSL_ATTRIBUTE_NOINLINE Word ReadWinnersWord(Entry& entry) {
  return ReadWinner(entry)->word;
}

}  // namespace

Word ReadWord(Entry& entry, Overrides overrides) {
  const Word* word = FindWord(entry, overrides);
  if (word == nullptr) return ReadWinnersWord(entry);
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
  return OpenLease(entry, word, word == nullptr ? ReadWinner(entry) : nullptr,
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
  // The program may see only one value of a kStartup option. So a snapshot's
  // copy is ignored, and the read latches. A rule does use the copy.
  if (layer == nullptr ||
      (entry.definition().mutability == Mutability::kStartup &&
       UserCodeScope::Tentative() == nullptr)) {
    return nullptr;
  }
  return &layer->value;
}

KNOBS_INTERNAL_END
