#include "registry/checkpoint.h"

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "registry/computed.h"
#include "registry/proposal.h"
#include "registry/user_code.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns `saved` with the layers that a first reading has added in `now`.
State WithFirstReading(State saved, const State& now) {
  if (saved.env_read || !now.env_read) return saved;
  saved.env_read = true;
  saved.first_reading = now.first_reading;
  for (const SourceKind* kind : {&kFromDefault, &kFromVariable}) {
    if (LayerPtr layer = now.layers.Find({*kind}))
      saved.layers.Put(std::move(layer));
  }
  return saved;
}

}  // namespace

void FollowAdoptedFlags() {
  std::vector<Entry*> adopted;
  {
    const MutexLock lock(registry_mutex);
    adopted = GetRegistry().adopted;
  }
  for (Entry* entry : adopted) {
    Proposal proposal;
    proposal.Add(*entry,
                 [entry](State& state) { entry->adoption->Follow(state); });
    proposal.CommitForReader();
  }
}

Checkpoint::Checkpoint() {
  FollowAdoptedFlags();
  const MutexLock lock(registry_mutex);
  for (const Entry* entry : GetRegistry().entries) {
    if (!entry->state().retired) states_.emplace(entry, entry->state());
  }
  presets_ = GetRegistry().presets;
  sources_ = GetRegistry().sources;
  env_policy_ = GetRegistry().env_policy.load();
}

Checkpoint::Checkpoint(Entry& entry) {
  const MutexLock lock(registry_mutex);
  states_.emplace(&entry, entry.state());
}

State Checkpoint::Saved(const Entry& entry) const {
  const auto found = states_.find(&entry);
  if (found != states_.end()) return found->second;
  return entry.adoption != nullptr ? entry.adoption->at_adoption : State();
}

bool Checkpoint::HasChanged(const Entry& entry, const State& now) const {
  if (now.held != nullptr && now.held != Saved(entry).held) return true;
  return !absl::c_equal(
      WithFirstReading(Saved(entry), now).layers.ToVector(),
      now.layers.ToVector(), [](const LayerPtr& a, const LayerPtr& b) {
        return a->origin.kind.source == b->origin.kind.source &&
               SameValueAndError(*a, *b);
      });
}

void Checkpoint::Restore(const std::vector<Entry*>& entries,
                         FirstReading reading) const {
  Proposal proposal;
  for (Entry* entry : entries) {
    proposal.Add(*entry, [saved = Saved(*entry), reading](State& state) {
      if (state.retired) return;
      auto sighting = std::move(state.sighting);
      state = reading == FirstReading::kKeep ? WithFirstReading(saved, state)
                                             : saved;
      state.sighting = std::move(sighting);
    });
  }
  // A commit is refused only inside the user's code, where nothing has changed.
  proposal.Commit(CommitChecks::kNone).IgnoreError();
  ReviewComputedDefinitions();
}

void Checkpoint::RestoreSources() const {
  // A check or rule may end a saver, but can have changed nothing.
  if (!UserCodeScope::CheckMayWrite().ok()) return;
  const CommitLock no_reload_under_way;
  const MutexLock lock(registry_mutex);
  const uint64_t version = ++sources_version;
  for (auto& [key, source] : GetRegistry().sources) {
    const auto saved = sources_.find(key);
    source = saved != sources_.end() ? saved->second : NamedSource();
    source.version = version;
  }
}

void Checkpoint::RestoreAll() {
  RestoreSources();
  FollowAdoptedFlags();
  std::vector<Entry*> entries;
  {
    const MutexLock lock(registry_mutex);
    GetRegistry().presets = presets_;
    GetRegistry().env_policy.store(env_policy_);
    GetRegistry().last_known_parse = {};
    for (Entry* entry : GetRegistry().entries) {
      if (!entry->in_use() ||
          (entry->untouched() && !entry->made_at_run_time()))
        continue;
      entries.push_back(entry);
      if (!entry->made_at_run_time() || states_.count(entry) != 0) continue;
      AssignNamesLocked(*entry, nullptr);
      const State& last =
          entry->adoption ? entry->adoption->at_adoption : entry->state();
      states_.emplace(entry, last).first->second.retired = true;
    }
    EraseIf(GetRegistry().adopted, [&](const Entry* entry) {
      return GetRegistry().names.Find(entry->name) != entry;
    });
  }
  Restore(entries, FirstReading::kForget);
}

KNOBS_INTERNAL_END
