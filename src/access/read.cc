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

// Like FindWord, for an option that is watched. A default must not see what has
// been set, and a check's message must not show a secret that it read. A
// shortcut would let later reads bypass this function, so such a read sets
// none.
const Word* FindWatchedWord(Entry& entry, Overrides overrides) {
  Published& published = entry.published;
  published.TryToResumeDirectReads();
  const Word* word = FindWord(entry, overrides);
  if (word == nullptr) return nullptr;
  UserCodeScope::NoteRead(entry);
  if (word != &published.word() || !UserCodeScope::IsForDefault()) return word;
  return IsScalar(entry.type) ? &published.word_for_defaults() : nullptr;
}

ABSL_ATTRIBUTE_NOINLINE Word ReadWinnersWord(Entry& entry) {
  return ReadWinner(entry)->word;
}

ABSL_ATTRIBUTE_NOINLINE Word ReadWatchedWord(Entry& entry,
                                             Overrides overrides) {
  const Word* word = FindWatchedWord(entry, overrides);
  return word != nullptr ? LoadWord(*word) : ReadWinnersWord(entry);
}

}  // namespace

Word ReadWord(Entry& entry, Overrides overrides) {
  if (ABSL_PREDICT_FALSE(entry.published.watched()))
    return ReadWatchedWord(entry, overrides);
  const uint32_t slot =
      overrides == Overrides::kUse ? entry.published.slot() : 0;
  const Word* word = FindWord(entry, overrides);
  if (word == nullptr) return ReadWinnersWord(entry);
  if (ABSL_PREDICT_TRUE(slot != 0)) SetShortcut(slot, word);
  return LoadWord(*word);
}

[[gnu::flatten]] Word ReadWordSlow(const Handle& handle) {
  return ReadWord(EntryOf(handle), Overrides::kUse);
}

Lease& OpenView(Entry& entry, Overrides overrides) {
  const bool watched = entry.published.watched();
  const Word* word =
      watched ? FindWatchedWord(entry, overrides) : FindWord(entry, overrides);
  return OpenLease(entry, word, word == nullptr ? ReadWinner(entry) : nullptr,
                   /*set_shortcut=*/!watched && overrides == Overrides::kUse);
}

LayerPtr ReadLayer(Entry& entry) {
  if (IsScalar(entry.type))
    return entry.LayerAt(ReadWord(entry, Overrides::kUse), {});
  Lease& lease = OpenView(entry, Overrides::kUse);
  LayerPtr layer = lease.layer;
  lease.DropView();
  return layer;
}

const Word* FindWordIn(const LayerSet* layers, Entry& entry) {
  const LayerSet::Item* item = layers ? layers->Find(entry) : nullptr;
  if (item == nullptr) return nullptr;
  // The program may see only one value of a kStartup option. So a snapshot's
  // copy is ignored, and the read latches. A rule does use the copy.
  if (entry.definition().mutability == Mutability::kStartup &&
      !UserCodeScope::IsTentative()) {
    return nullptr;
  }
  if (UserCodeScope::IsForDefault() && item->layer != nullptr &&
      item->layer->origin.kind.source != Source::kOverride) {
    return nullptr;
  }
  UserCodeScope::NoteRead(entry);
  return &item->word;
}

const Value& ValueAt(Word word) { return Layer::At(word).value; }

KNOBS_INTERNAL_END
