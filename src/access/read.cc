#include "knobs/internal/read.h"

#include "access/winner.h"
#include "registry/user_code.h"
#include "thread/override_stack.h"
#include "thread/read_cache.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Where a read finds its value.
struct Place {
  const Word* word;  // Null if the read needs ReadWinner.
  bool may_set_shortcut;
};

// A default must not see what has been set, and a check's message must not show
// a secret that it read. No shortcut may let such reads bypass this function.
ABSL_ATTRIBUTE_NOINLINE Place WatchRead(Entry& entry, Place place) {
  Published& published = entry.published;
  published.TryToResumeDirectReads();
  if (place.word == nullptr) return place;
  UserCodeScope::NoteRead(entry);
  if (entry.domain().secret || UserCodeScope::Innermost() != nullptr) {
    place.may_set_shortcut = false;
  }
  if (place.word == &published.word() && UserCodeScope::IsForDefault()) {
    place.word =
        IsScalar(entry.type) ? &published.word_for_defaults() : nullptr;
  }
  return place;
}

Place FindWord(Entry& entry, Overrides overrides) {
  const Published& published = entry.published;
  Place place = {nullptr, overrides == Overrides::kUse};
  if (overrides == Overrides::kUse) place.word = FindOverrideWord(entry);
  if (place.word == nullptr && published.ready())
    place.word = &published.word();
  return ABSL_PREDICT_FALSE(published.watched()) ? WatchRead(entry, place)
                                                 : place;
}

ABSL_ATTRIBUTE_NOINLINE Word ReadWinnersWord(Entry& entry) {
  return ReadWinner(entry)->word;
}

}  // namespace

Word ReadWord(Entry& entry, Overrides overrides) {
  const auto [word, may_set_shortcut] = FindWord(entry, overrides);
  if (word == nullptr) return ReadWinnersWord(entry);
  const uint32_t slot = may_set_shortcut ? entry.published.slot() : 0;
  if (ABSL_PREDICT_TRUE(slot != 0)) SetShortcut(slot, word);
  return LoadWord(*word);
}

[[gnu::flatten]] Word ReadWordSlow(const Handle& handle) {
  return ReadWord(EntryOf(handle), Overrides::kUse);
}

Lease& OpenView(Entry& entry, Overrides overrides) {
  const auto [word, may_set_shortcut] = FindWord(entry, overrides);
  return OpenLease(entry, word, word == nullptr ? ReadWinner(entry) : nullptr,
                   may_set_shortcut);
}

LayerPtr ReadLayer(Entry& entry) {
  if (IsScalar(entry.type))
    return entry.LayerAt(ReadWord(entry, Overrides::kUse), {});
  Lease& lease = OpenView(entry, Overrides::kUse);
  LayerPtr layer = lease.layer;
  lease.DropView();
  return layer;
}

const Value* FindValueIn(const LayerSet* layers, Entry& entry) {
  const Layer* layer = layers ? layers->Find(entry).get() : nullptr;
  if (layer == nullptr) return nullptr;
  // The program may see only one value of a kStartup option. So a snapshot's
  // copy is ignored, and the read latches. A rule does use the copy.
  if (entry.definition().mutability == Mutability::kStartup &&
      !UserCodeScope::IsTentative()) {
    return nullptr;
  }
  if (UserCodeScope::IsForDefault() &&
      layer->origin.kind.source != Source::kOverride) {
    return nullptr;
  }
  UserCodeScope::NoteRead(entry);
  return &layer->value;
}

KNOBS_INTERNAL_END
