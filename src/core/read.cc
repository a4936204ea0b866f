#include "knobs/internal/read.h"

#include "core/user_code.h"
#include "core/winners.h"
#include "thread/override_stack.h"
#include "thread/read_cache.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns the word that a read should load, or none if it needs a call of Read.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline FoundOverride FindWord(
    Entry& entry, Overrides overrides) {
  Published& published = entry.published;
  if (ABSL_PREDICT_FALSE(this_thread.user_code != nullptr)) return {};
  if (ABSL_PREDICT_FALSE(published.paused()))
    published.TryToResumeDirectReads();
  if (overrides == Overrides::kUse) {
    if (const FoundOverride found = FindOverride(entry); found.word != nullptr)
      return found;
    if (ABSL_PREDICT_FALSE(FollowsOverrides(entry))) return {};
  }
  if (!published.ready()) return {};
  return {&published.word(), overrides == Overrides::kUse};
}

ABSL_ATTRIBUTE_NOINLINE Word ReadWordSlowly(Entry& entry, Overrides overrides) {
  return Read(entry, overrides).word;
}

}  // namespace

Word ReadWord(Entry& entry, Overrides overrides) {
  const uint32_t slot = entry.published.slot();
  const auto [word, may_cache] = FindWord(entry, overrides);
  if (word == nullptr) return ReadWordSlowly(entry, overrides);
  if (ABSL_PREDICT_TRUE(slot != 0 && may_cache)) CachePointer(slot, word);
  return LoadWord(*word);
}

[[gnu::flatten]] Word ReadWordSlow(const Handle& handle) {
  return ReadWord(EntryOf(handle), Overrides::kUse);
}

Lease& OpenView(Entry& entry, Overrides overrides) {
  const auto [word, may_cache] = FindWord(entry, overrides);
  return OpenLease(entry, word,
                   word == nullptr ? Read(entry, overrides).layer : nullptr,
                   may_cache);
}

const Word* FindWordIn(const LayerSet* layers, Entry& entry) {
  const LayerSet::Item* item = layers ? layers->Find(entry) : nullptr;
  if (item == nullptr) return nullptr;
  UserCodeScope* scope = UserCodeScope::Current();
  // The program may see only one value of a kStartup option. So a snapshot's
  // copy is ignored, and the read freezes it. A rule does use the copy.
  if (scope == nullptr) {
    const bool is_startup = entry.spec().mutability == Mutability::kStartup;
    return is_startup ? nullptr : &item->word;
  }
  // A definition follows the option, and not a snapshot of it.
  if (scope->running != UserCodeScope::Running::kCheck) return nullptr;
  scope->Record({&entry, item->word});
  return &item->word;
}

const Value& ValueAt(Word word) { return Layer::At(word).value; }

KNOBS_INTERNAL_END
