#include "core/winners.h"

#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "base/containers.h"
#include "base/errors.h"
#include "core/derivation.h"
#include "core/drafts.h"
#include "core/evaluation.h"
#include "core/validation.h"
#include "knobs/internal/read.h"
#include "thread/read_cache.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN
namespace {

using Running = UserCodeScope::Running;

uint64_t SettledVersion() {
  const MutexLock lock(registry_mutex);  // No commit is half published.
  return values_version.load();
}

// Calls `read` until no commit has come in between. If writers keep getting in,
// this makes them wait.
void ReadAtOneInstant(absl::FunctionRef<void()> read) {
  constexpr int kMostAttempts = 4;
  for (int attempt = 1; attempt < kMostAttempts; ++attempt) {
    const uint64_t version = SettledVersion();
    read();
    if (version == SettledVersion()) return;
  }
  const DeferWarnings until_unlocked;
  std::optional<CommitLock> writers_wait;
  if (ThisThread().user_code == nullptr) writers_wait.emplace();
  read();
}

// Calls `copy` under the lock, once all of the options are initialized.
void WithInitialized(absl::Span<Entry* const> entries,
                     absl::FunctionRef<void()> copy) {
  // A saver on another thread may undo an initialization, so this may repeat.
  while (true) {
    Variables variables;
    for (Entry* entry : entries) Initialize(*entry, variables);
    const MutexLock lock(registry_mutex);
    if (absl::c_all_of(entries, [](const Entry* entry) {
          return entry->initialized() || IsInitializing(*entry);
        }))
      return copy();
  }
}

// An evaluation for one thread does not pause direct reads, which would slow
// every other thread. No direct option has an override, so such a read gives
// the right value, and values_version tells when that may have changed.
OnThisThread DeriveOnce(Entry& entry, bool may_use_cache) {
  DerivedCache& cache = GetDerivedCache(entry);
  if (!may_use_cache || cache.version != values_version.load() ||
      !entry.initialized()) {
    DerivedCache fresh;
    WithInitialized({&entry}, [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
      fresh = {entry.initialized() ? values_version.load() : 0, entry.state(),
               nullptr, nullptr};
    });
    std::swap(cache, fresh);
  }
  const DerivationPtr shared = cache.process_wide.derivation;
  const LayerPtr winner = cache.process_wide.winner;
  const bool default_wins =
      cache.process_wide.top() == cache.process_wide.default_layer;
  if (UserCodeScope::IsRunning(Running::kThreadDefinition, entry)) {
    const LayerPtr cycle = CycleAt(*winner).layer;
    return {shared, cycle, default_wins ? cycle : winner};
  }
  const auto winner_over =
      [&, layers = cache.process_wide.layers](const LayerPtr& own_default) {
        return default_wins || entry.spec().merge
                   ? entry.Merged(layers, own_default)
                   : winner;
      };

  DerivationPtr own = cache.own;
  {
    UserCodeScope comparing(Running::kThreadDefinition, &entry);
    comparing.busy = true;
    if (StillHolds(*shared, Peek))
      return {shared, default_wins ? winner : shared->default_layer, winner};
    if (own != nullptr && !StillHolds(*own, Peek)) own = nullptr;
  }
  if (own == nullptr) {
    // The check may read the option, so the cache has a value for it.
    cache.own = own = Derive(entry, Running::kThreadDefinition);
    const LayerPtr unchecked = cache.own_default = own->default_layer;
    LayerPtr checked = CheckedLayer(unchecked, own.get(), *unchecked);
    if (cache.own == own) cache.own_default = checked;
    return {own, checked, winner_over(checked)};
  }
  return {own, cache.own_default, winner_over(cache.own_default)};
}

Reading PeekOverride(Entry& entry, const Word& word) {
  if (IsScalar(entry.type)) return {&entry, word};
  return Reading::Of(Layer::At(word).shared_from_this());
}

Reading ReadInUserCode(UserCodeScope& scope, Entry& entry,
                       Overrides overrides) {
  scope.busy = true;
  SignalFence();
  const absl::Cleanup done = [&scope] {
    SignalFence();
    scope.busy = false;
  };
  Reading reading = {};
  if (scope.running != Running::kDefinition) {
    reading = Peek(entry, overrides);
  } else if (const Word* word = FindOverride(entry);
             word != nullptr && overrides == Overrides::kUse) {
    return PeekOverride(entry, *word);  // The definition made this override.
  } else {
    reading = scope.scenario ? scope.scenario->Read(entry) : PeekGlobal(entry);
  }
  reading.overrides = overrides;
  scope.Record(reading);
  scope.error.Update(reading.error());
  return reading;
}

}  // namespace

OnThisThread DeriveOnThisThread(Entry& entry) {
  OnThisThread result = DeriveOnce(entry, /*may_use_cache=*/true);
  if (result.winner->error.ok() || ThisThread().user_code != nullptr)
    return result;
  // The error may come from reading inputs on both sides of a commit.
  ReadAtOneInstant(
      [&] { result = DeriveOnce(entry, /*may_use_cache=*/false); });
  return result;
}

Reading Peek(Entry& entry, Overrides overrides) {
  if (overrides == Overrides::kIgnore) return PeekGlobal(entry);
  if (const Word* word = FindOverride(entry)) return PeekOverride(entry, *word);
  EvaluateOnce(entry);
  if (!FollowsOverrides(entry)) return PeekGlobal(entry);
  return Reading::Of(DeriveOnThisThread(entry).winner);
}

Reading TryRead(Entry& entry, Overrides overrides) {
  if (UserCodeScope* scope = UserCodeScope::Current()) {
    return scope->busy ? Peek(entry, overrides)
                       : ReadInUserCode(*scope, entry, overrides);
  }
  Reading reading = Peek(entry, overrides);
  if (entry.spec().mutability == Mutability::kStartup &&
      !entry.published.ready()) {
    Variables variables;
    CommitForReader(entry, variables, [&](State& state) {
      // A writer may have changed the option since the peek.
      reading = Reading::Of(state.winner);
      if (state.frozen == nullptr && state.winner->error.ok())
        state.frozen = state.winner;
    });
  }
  return reading;
}

Reading Read(Entry& entry, Overrides overrides) {
  Reading reading = TryRead(entry, overrides);
  if (UserCodeScope::Current() != nullptr || reading.error().ok())
    return reading;
  // A commit cannot see other threads' overrides, and must not crash them.
  const Reading global = PeekGlobal(entry);
  DieUnlessOk(global.error().ok() && FollowsOverrides(entry) ? global.error()
                                                             : reading.error());
  WarnOnce(Cat(reading.error().message(),
               "; this thread reads the process-wide value instead"),
           Cat(entry.id, " is invalid on a thread"));
  return global;
}

std::vector<LayerPtr> PeekGlobals(absl::Span<Entry* const> entries) {
  std::vector<LayerPtr> winners;
  winners.reserve(entries.size());
  WithInitialized(entries, [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
    for (Entry* entry : entries) winners.push_back(entry->winner());
  });
  return winners;
}

std::vector<LayerPtr> PeekWinners(absl::Span<Entry* const> entries) {
  std::vector<LayerPtr> layers = PeekGlobals(entries);
  const LayerSetPtr overrides = CaptureOverrides();
  if (overrides.get() == nullptr) return layers;
  const auto add_overrides = [&] {
    for (LayerPtr& layer : layers) {
      Entry& entry = layer->entry;
      if (const LayerSet::Item* item = overrides.get()->Find(entry)) {
        layer = item->ToLayer();
      } else if (FollowsOverrides(entry)) {
        layer = DeriveOnce(entry, /*may_use_cache=*/true).winner;
      }
    }
  };
  if (absl::c_any_of(entries, [](Entry* entry) { return entry->derived(); })) {
    ReadAtOneInstant([&] {
      layers = PeekGlobals(entries);
      add_overrides();
    });
  } else {
    add_overrides();
  }
  return layers;
}

std::vector<LayerPtr> ReadableWinners(absl::Span<Entry* const> entries) {
  std::vector<LayerPtr> layers = PeekWinners(entries);
  for (LayerPtr& layer : layers) {
    if (!layer->error.ok()) layer = PeekGlobals({&layer->entry}).front();
  }
  EraseIf(layers, [](const LayerPtr& layer) { return !layer->error.ok(); });
  return layers;
}

static Standing StandingOf(Entry& entry, const State& state) {
  Standing standing = {VisibleOverrides(&entry), state.derivation};
  LayerPtr winner = state.winner;
  LayerPtr default_layer = state.default_layer;
  if (FollowsOverrides(entry)) {
    const TraceAllReads to_name_every_input;
    const OnThisThread own = DeriveOnce(entry, /*may_use_cache=*/false);
    standing.derivation = own.derivation;
    winner = own.winner;
    default_layer = own.default_layer;
  }
  // A value that is held back, or an error, stands in for the layer that it was
  // made from.
  const LayerPtr& next = state.is_held_back() ? state.after_restart : winner;
  standing.layers.push_back(winner);
  if (next != winner) standing.layers.push_back(next);
  std::vector<LayerPtr> rest = state.layers.ToVector();
  rest.push_back(default_layer);
  for (LayerPtr& layer : rest) {
    if (layer != winner &&
        (IsEdit(layer->value) || !(layer->origin == next->origin)))
      standing.layers.push_back(std::move(layer));
  }
  return standing;
}

std::vector<Standing> PeekStandings(absl::Span<Entry* const> entries) {
  std::vector<Standing> standings;
  const auto peek = [&] {
    std::vector<State> states;
    states.reserve(entries.size());
    WithInitialized(entries, [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
      for (Entry* entry : entries) states.push_back(entry->state());
    });
    standings.clear();
    for (size_t i = 0; i < entries.size(); ++i)
      standings.push_back(StandingOf(*entries[i], states[i]));
  };
  for (Entry* entry : entries) EvaluateOnce(*entry);
  const auto follows = [](Entry* entry) { return FollowsOverrides(*entry); };
  absl::c_any_of(entries, follows) ? ReadAtOneInstant(peek) : peek();
  return standings;
}

LayerPtr CurrentDefault(Entry& entry) {
  EvaluateOnce(entry);
  if (entry.derived()) Initialize(entry);
  return entry.CopyState().CurrentDefault();
}

DerivationPtr CurrentDerivation(Entry& entry) {
  EvaluateOnce(entry);
  if (!entry.derived()) return nullptr;
  Initialize(entry);
  return entry.CopyState().derivation;
}

std::vector<LayerPtr> LayersOf(const Entry& entry) {
  const MutexLock lock(registry_mutex);
  const State* state = entry.state_if_any();
  return state ? state->layers.ToVector() : std::vector<LayerPtr>();
}

LayerPtr FindLayer(const Entry& entry, const OriginKind& kind) {
  const MutexLock lock(registry_mutex);
  const State* state = entry.state_if_any();
  return state ? state->layers.Find({kind}) : nullptr;
}

namespace {

// Returns the word that a read should load, or null if it needs a call of Read.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline const Word* FindWord(Entry& entry,
                                                         Overrides overrides,
                                                         bool& may_cache) {
  const Published& published = entry.published;
  if (ABSL_PREDICT_FALSE(ThisThread().user_code != nullptr)) return nullptr;
  may_cache = overrides == Overrides::kUse;
  if (overrides == Overrides::kUse) {
    if (const Word* word = FindOverride(entry, &may_cache)) return word;
    if (ABSL_PREDICT_FALSE(FollowsOverrides(entry))) return nullptr;
  }
  return published.ready() && !published.paused() ? &published.word() : nullptr;
}

ABSL_ATTRIBUTE_NOINLINE Word ReadWordSlowly(Entry& entry, Overrides overrides) {
  if (entry.published.paused() && ThisThread().user_code == nullptr) {
    entry.published.TryToResumeDirectReads();
  }
  return Read(entry, overrides).word;
}

}  // namespace

Word ReadWord(Entry& entry, Overrides overrides) {
  const uint32_t slot = entry.published.slot();
  bool may_cache = false;
  const Word* word = FindWord(entry, overrides, may_cache);
  if (word == nullptr) return ReadWordSlowly(entry, overrides);
  if (ABSL_PREDICT_TRUE(slot != 0 && may_cache)) CachePointer(slot, word);
  return LoadWord(*word);
}

KNOBS_INTERNAL_FLATTEN Word ReadWordSlow(const Handle& handle) {
  return ReadWord(EntryOf(handle), Overrides::kUse);
}

Lease& OpenView(Entry& entry, Overrides overrides) {
  bool may_cache = false;
  const Word* word = FindWord(entry, overrides, may_cache);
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
