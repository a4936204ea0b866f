#include "core/checkpoint.h"

#include <atomic>
#include <utility>

#include "absl/algorithm/container.h"
#include "core/commit.h"
#include "core/drafts.h"
#include "core/naming.h"
#include "core/providers.h"
#include "core/registry.h"
#include "core/source_table.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::atomic<uint64_t> restore_count{0};

State StateOrEmpty(const Entry& entry)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  if (const State* state = entry.state_if_any()) return *state;
  State empty;
  empty.initialized = entry.initialized();
  return empty;
}

}  // namespace

struct Checkpoint::Shared {
  Presets presets;
  SourceTable::Records sources{};
  const EnvPolicy* env_policy = CurrentEnvPolicy();
};

void FollowAdoptedFlags() {
  std::vector<Entry*> adopted;
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : EntriesLocked()) {
      if (entry->adoption != nullptr && !entry->retired())
        adopted.push_back(entry);
    }
  }
  for (Entry* entry : adopted) Initialize(*entry);
}

uint64_t RestoreCount() { return restore_count.load(); }

void ClearSources() {
  if (!UserCodeScope::CheckMayWrite().ok()) return;
  std::vector<Entry*> entries;
  {
    SourceTable::Records none;
    const CommitLock no_reload_under_way;
    const MutexLock lock(registry_mutex);
    SourceTable::Get().Restore(none);
    for (Entry* entry : EntriesLocked()) {
      if (entry->state_if_any() != nullptr && !entry->retired())
        entries.push_back(entry);
    }
  }
  RestoreEach(entries, [](Draft& draft) {
    State& state = draft.state;
    const LayerPtr new_default = state.layers.Find({kFromNewDefault});
    state.layers = {};
    if (new_default != nullptr) state.layers.Put(new_default);
    state.frozen = nullptr;
    state.winner = state.after_restart = state.top();
    return absl::OkStatus();
  });
}

Checkpoint::Checkpoint() {
  FollowAdoptedFlags();
  auto shared = std::make_shared<Shared>(Shared{DefinedPresets()});
  shared_ = shared;
  const MutexLock lock(registry_mutex);
  for (const Entry* entry : EntriesLocked()) {
    if (!entry->retired()) states_.emplace(entry, StateOrEmpty(*entry));
  }
  shared->sources = SourceTable::Records(SourceTable::Get().records());
}

Checkpoint::Checkpoint(Entry& entry) {
  const MutexLock lock(registry_mutex);
  states_.emplace(&entry, StateOrEmpty(entry));
}

State Checkpoint::Saved(const Entry& entry) const {
  const auto found = states_.find(&entry);
  if (found != states_.end()) return found->second;
  const State* first =
      entry.adoption ? entry.adoption->at_adoption.get() : nullptr;
  return first != nullptr ? *first : State();
}

bool Checkpoint::WasInitialized(const Entry& entry) const {
  return Saved(entry).initialized;
}

// That is its variable, and the keys of the sources that have not changed.
State Checkpoint::WithInitialization(State saved, const State& now) const {
  if (saved.initialized) return saved;
  const MutexLock lock(registry_mutex);
  for (const LayerPtr& layer : now.layers.ToVector()) {
    const Origin& origin = layer->origin;
    if (origin.SameSource({kFromVariable})) saved.layers.Put(layer);
    if (!origin.kind.named || shared_ == nullptr) continue;
    const auto old = shared_->sources.find(KeyOf(origin));
    const SourceRecord* record = SourceTable::Get().Find(origin);
    if (record != nullptr && old != shared_->sources.end() &&
        record->generation == old->second.generation)
      saved.layers.Put(layer, record->place);
  }
  return saved;
}

bool Checkpoint::HasChanged(const Entry& entry) const {
  State now;
  {
    const MutexLock lock(registry_mutex);
    now = StateOrEmpty(entry);
  }
  const State saved = WithInitialization(Saved(entry), now);
  if (now.is_held_back() && !saved.is_held_back()) return true;
  return !absl::c_equal(saved.layers.ToVector(), now.layers.ToVector(),
                        [](const LayerPtr& a, const LayerPtr& b) {
                          return a->origin.kind.source ==
                                     b->origin.kind.source &&
                                 SameValueAndError(*a, *b);
                        });
}

void Checkpoint::Restore(const std::vector<Entry*>& entries,
                         Initialization since) const {
  const auto restore = [&](Draft& draft) {
    State& now = draft.state;
    if (now.retired) return absl::OkStatus();
    State saved = Saved(*draft.entry);
    if (since == Initialization::kKeep)
      saved = WithInitialization(std::move(saved), now);
    if (saved.default_layer == nullptr) {
      saved.derivation = now.derivation;
      saved.winner = saved.after_restart = saved.default_layer =
          now.default_layer;
    }
    if (since == Initialization::kKeep && !saved.initialized) {
      saved.initialized = now.initialized;
      saved.winner = saved.after_restart = saved.top();
    }
    saved.last_seen = now.last_seen;
    now = std::move(saved);
    return absl::OkStatus();
  };
  RestoreEach(entries, restore);
}

void Checkpoint::RestoreSources() const {
  // A check or rule may end a saver, but can have changed nothing.
  if (!UserCodeScope::CheckMayWrite().ok()) return;
  SourceTable::Records records = shared_->sources;
  const CommitLock no_reload_under_way;
  const MutexLock lock(registry_mutex);
  SourceTable::Get().Restore(records);
}

void Checkpoint::RestoreAll(bool keep_definitions) {
  ++restore_count;
  FollowAdoptedFlags();
  RestoreSources();
  RestorePresets(shared_->presets);
  ExchangeEnvPolicy(shared_->env_policy);
  std::vector<Entry*> entries;
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : EntriesLocked()) {
      if (!entry->evaluated() || entry->retired()) continue;
      if (!keep_definitions && entry->made_at_run_time() &&
          states_.count(entry) == 0) {
        AssignNamesLocked(*entry, nullptr);
        const State& last = entry->state();
        State saved = entry->adoption != nullptr ? Saved(*entry) : last;
        saved.retired = true;
        states_.emplace(entry, std::move(saved));
      }
      if (entry->state_if_any() != nullptr ||
          entry->initialized() != WasInitialized(*entry))
        entries.push_back(entry);
    }
  }
  Restore(entries, Initialization::kUndo);
}

KNOBS_INTERNAL_END
