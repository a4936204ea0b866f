#include "core/drafts.h"

#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "core/derivation.h"
#include "core/environment.h"
#include "core/evaluation.h"
#include "core/keys.h"
#include "core/registry.h"
#include "core/secrets.h"
#include "core/source_table.h"
#include "knobs/internal/frames.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::set<Entry*>& HeldBack() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const entries = new std::set<Entry*>;
  return *entries;
}

std::atomic<bool> any_is_held_back{false};

// The options that this thread is initializing, innermost first.
struct Initializing {
  const Entry* entry;
  const Initializing* outer;
};
thread_local const Initializing* initializing = nullptr;

// The keys that one source skipped, and that are now an option's.
struct SkippedValue {
  Origin source;
  uint64_t place;
  SkippedKeys::Claimed claimed;
};

std::vector<SkippedValue> ClaimSkippedKeysLocked(const Entry& entry)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  std::vector<SkippedValue> values;
  SourceTable& table = SourceTable::Get();
  for (const SourceKey& key : table.skipping()) {
    Origin source = {*table.records().at(key).kind, key.second};
    SourceRecord& record = *table.Find(source);
    SkippedKeys::Claimed claimed = record.skipped.Claim(entry);
    if (!claimed.empty())
      values.push_back({std::move(source), record.place, std::move(claimed)});
  }
  return values;
}

// Returns null if the keys give no value. It is too late to refuse the source,
// so a bad value is a layer with an error, which never wins.
LayerPtr LayerOfSkipped(Entry& entry, const State& state,
                        const SkippedValue& skipped) {
  SourceValues values;
  Errors errors;
  KeyLoader keys(skipped.source, UnknownKeys::kSkip, values, errors, &entry);
  if (skipped.claimed.read_again) skipped.claimed.read_again(keys);
  for (const SkippedKeys::Skipped& key : skipped.claimed.keys) {
    keys.MoveTo(key.origin.details);
    key.take(entry, {key.path, key.origin.line()}, keys);
  }
  if (errors.empty() && values.layers.empty()) return nullptr;
  LayerPtr layer =
      errors.empty()
          ? CheckedLayer(values.layers.back(), state.derivation.get(),
                         *state.default_layer)
          : entry.MakeLayer(Origin(keys.source()),
                            Value(state.default_layer->value),
                            errors.ToStatus());
  if (!layer->error.ok()) {
    WarnOnce(
        Cat(layer->error.message(), "; the option does without that value"));
  }
  return layer;
}

// Works out the winner of an option whose `after_restart` was `was`.
void ChooseWinner(State& state, const Layer& was, bool was_held_back,
                  bool holds_back, bool thaws) {
  const Layer& next = *state.after_restart;
  if (state.frozen && next.error.ok() &&
      !SameValue(state.frozen->value, next.value)) {
    if (was_held_back && SameValue(was.value, next.value)) return;
    if (thaws) {
      state.frozen = nullptr;
    } else if (holds_back) {
      if (!state.winner->error.ok()) state.winner = state.frozen;
      return;
    }
  }
  state.winner = state.after_restart;
}

}  // namespace

absl::Status Draft::Put(const LayerPtr& layer, uint64_t place, bool unchanged) {
  if (!unchanged) {
    if (absl::Status status = RunCheck(*layer); !status.ok()) return status;
  }
  state.layers.Put(layer, place);
  if (!unchanged && state.top() == layer) checked = layer.get();
  return absl::OkStatus();
}

void Draft::ReadVariable(Variables& variables) {
  const LayerPtr layer = internal::ReadVariable(*entry, state, variables);
  if (layer == nullptr) return state.layers.Withdraw({kFromVariable});
  const LayerPtr old = state.layers.Find({kFromVariable});
  if (old && old->origin == layer->origin && SameValueAndError(*old, *layer))
    return;
  state.layers.Put(layer);
  checked = layer.get();
}

size_t Drafts::Add(Entry& entry) {
  uint32_t& index = entry.draft_index();
  if (index >= drafts_.size() || drafts_[index].entry != &entry) {
    index = static_cast<uint32_t>(drafts_.size());
    drafts_.emplace_back(entry);
  }
  drafts_[index].is_edited = true;
  return index;
}

void Drafts::AddDependents() {
  const size_t edited = drafts_.size();
  bool any_is_derived = false;
  // NOLINTNEXTLINE(modernize-loop-convert): the loop adds drafts.
  for (size_t i = 0; i < drafts_.size(); ++i) {
    Entry& entry = *drafts_[i].entry;
    any_is_derived |= entry.derived();
    for (Entry* dependent : entry.dependents()) {
      // A reader leaves other options to their own first use.
      if (!for_reader_ || dependent->initialized()) Add(*dependent);
    }
  }
  for (size_t i = edited; i < drafts_.size(); ++i) drafts_[i].is_edited = false;
  for (size_t i = 0; any_is_derived && i < drafts_.size(); ++i)
    index_.emplace(drafts_[i].entry, i);
}

bool Drafts::DiffersAfterRestart() const {
  const auto is_held_back = [](const Draft& draft) {
    return draft.state.is_held_back();
  };
  return any_is_held_back.load() ||
         std::any_of(drafts_.begin(), drafts_.end(), is_held_back);
}

void Drafts::AddForRestart(const Drafts& other) {
  for (const Draft& draft : other.drafts_)
    drafts_[Add(*draft.entry)].state = draft.state;
  for (Entry* entry : HeldBack()) Add(*entry);
  AddDependents();
  for (Draft& draft : drafts_) draft.state.frozen = nullptr;
}

Draft* Drafts::Find(const Entry& entry) {
  const auto found = index_.find(&entry);
  return found != index_.end() ? &drafts_[found->second] : nullptr;
}

Reading Drafts::Read(Entry& entry) {
  Draft* draft = Find(entry);
  if (draft == nullptr) return PeekGlobal(entry);
  if (draft->progress == Draft::Progress::kSettling)
    return CycleAt(*draft->before);
  Settle(*draft);
  return Reading::Of(draft->state.winner);
}

void Drafts::ReadSources(Draft& draft) {
  Entry& entry = *draft.entry;
  State& state = draft.state;
  NoteVariablesIfSecret(entry);
  draft.ReadVariable(variables_);
  std::vector<SkippedValue> values;
  {
    const MutexLock lock(registry_mutex);
    if (!skipped_version_)
      skipped_version_ = SourceTable::Get().skipped_version();
    values = ClaimSkippedKeysLocked(entry);
  }
  for (const SkippedValue& value : values) {
    const LayerPtr layer = LayerOfSkipped(entry, state, value);
    if (layer == nullptr) continue;
    state.layers.Put(layer, value.place);
    claimed_.push_back(layer);
    if (state.top() == layer) draft.checked = layer.get();
  }
}

// A definition's reads call this for the drafts that it needs. So options
// settle in the order of their dependencies, whatever those turn out to be.
void Drafts::Settle(Draft& draft) {
  if (draft.progress != Draft::Progress::kUnsettled) return;
  draft.progress = Draft::Progress::kSettling;
  Entry& entry = *draft.entry;
  State& state = draft.state;
  const bool is_first = !std::exchange(state.initialized, true);
  bool has_new_limits = is_first && state.derivation != nullptr;
  const auto read = [this](Entry& input, Overrides) { return Read(input); };
  if (state.derivation != nullptr && !StillHolds(*state.derivation, read)) {
    const TraceAllReads trace;
    state.derivation = Derive(entry, UserCodeScope::Running::kDefinition, this);
    state.default_layer = state.derivation->default_layer;
    has_new_limits = true;
  }

  if (is_first) ReadSources(draft);
  if (entry.adoption != nullptr) {
    for_reader_ ? entry.adoption->Follow(state)
                : state.layers.Withdraw({kFromWriteOverLive});
  }

  // A layer passed the check when it was added. But the check may read options
  // that have changed since, so it runs again when the layer comes to win.
  // Config::Define has checked its default, and Abseil what is in a flag.
  LayerPtr top = entry.Merged(state.layers, state.default_layer);
  if (top != state.top() && top->origin == state.after_restart->origin &&
      SameValueAndError(*top, *state.after_restart))
    top = state.after_restart;
  const bool was_held_back = state.is_held_back();
  const LayerPtr was = std::exchange(state.after_restart, top);
  const bool is_new =
      !was->error.ok() || (was != top && !SameValue(was->value, top->value)) ||
      (is_first && top == state.default_layer && !entry.made_at_run_time());
  const bool is_placeholder =
      entry.spec().required && top == state.default_layer;
  if (!is_placeholder &&
      (has_new_limits ||
       (is_new && (state.derivation || top.get() != draft.checked) &&
        (!for_reader_ || entry.adoption == nullptr)))) {
    state.after_restart =
        CheckedLayer(top, state.derivation.get(), *state.default_layer);
  }
  // The end of a ScopedEnv may take back the value that was frozen.
  ChooseWinner(state, *was, was_held_back, if_frozen_ == IfFrozen::kHoldBack,
               /*thaws=*/is_first && for_reader_);
  draft.progress = Draft::Progress::kSettled;
}

void Drafts::Settle(IfFrozen if_frozen) {
  if_frozen_ = if_frozen;
  for (Draft& draft : drafts_) Settle(draft);
}

void Drafts::SettleLater() {
  for (Draft& draft : drafts_) {
    State& state = draft.state;
    if (state.derivation != nullptr) state.initialized = false;
    if (!state.initialized && !state.is_held_back())
      state.winner = state.after_restart =
          draft.entry->Merged(state.layers, state.default_layer);
  }
}

void Drafts::ListTransitions(Transitions& changes) const {
  changes.reserve(drafts_.size());
  for (const Draft& draft : drafts_) {
    // Nobody has seen an earlier value of a dependent that was not in use.
    const bool was_seen = draft.was_initialized || draft.is_edited;
    changes.push_back({draft.entry,
                       was_seen ? draft.before : draft.state.winner,
                       draft.state.winner});
  }
}

bool Drafts::IsCurrent() {
  if (skipped_version_ &&
      skipped_version_ != SourceTable::Get().skipped_version())
    return false;
  for (const Draft& draft : drafts_) {
    if (draft.entry->revision() != draft.revision) return false;
    if (!draft.state.derivation || !draft.state.initialized) continue;
    for (const Reading& input : draft.state.derivation->inputs) {
      if (Find(*input.entry) == nullptr &&
          !input.SameAs(Reading::Of(input.entry->winner())))
        return false;
    }
  }
  return true;
}

void Drafts::Install() {
  for (const LayerPtr& layer : claimed_)
    SourceTable::Get().Find(layer->origin)->entries.insert(&layer->entry);
  for (Draft& draft : drafts_) {
    Entry& entry = *draft.entry;
    const State& state = draft.state;
    if (state == entry.state()) continue;
    // Raise the versions before publishing, so that a thread that reads the new
    // value does not use what it has cached.
    if (draft.was_initialized &&
        (state.winner != draft.before || state.derivation ||
         !state.initialized || state.retired)) {
      ++values_version;
      if (entry.spec().in_fingerprint || fingerprint_has_derived)
        ++fingerprint_version;
    }
    if (state.is_held_back() && !state.retired) {
      HeldBack().insert(&entry);
    } else if (entry.state().is_held_back()) {
      HeldBack().erase(&entry);
    }
    any_is_held_back.store(!HeldBack().empty(), std::memory_order_relaxed);
    if (entry.spec().secret) {
      SourceTable::Get().FollowSecretFile(
          entry, draft.old_layers.Find({kFromVariable}),
          state.retired ? nullptr : state.layers.Find({kFromVariable}));
    }
    draft.garbage = entry.Install(draft.state);
  }
}

std::vector<Entry*> HeldBackLocked() {
  return {HeldBack().begin(), HeldBack().end()};
}

bool IsInitializing(const Entry& entry) {
  const Initializing* at = initializing;
  while (at != nullptr && at->entry != &entry) at = at->outer;
  return at != nullptr;
}

// Several threads may do this at once, and the first to install wins. None
// waits for another, so two checks that read each other's options cannot
// deadlock.
void CommitForReader(Entry& entry, Variables& variables,
                     const std::function<void(State&)>& edit) {
  const DeferWarnings until_installed;
  const Initializing self = {&entry, initializing};
  initializing = &self;
  const absl::Cleanup done = [&self] { initializing = self.outer; };
  const Scope no_overrides;
  constexpr int kMostAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    Drafts drafts(variables);
    drafts.for_reader_ = true;
    uint64_t version = 0;
    {
      const MutexLock lock(registry_mutex);
      drafts.Add(entry);
      drafts.AddDependents();
      version = values_version.load();
    }
    drafts.Settle(Drafts::IfFrozen::kHoldBack);
    Draft& draft = drafts[0];
    if (edit) edit(draft.state);

    const MutexLock lock(registry_mutex);
    // A check may have failed only because it read other options on both sides
    // of a write. The error would be kept, so try again.
    const bool is_doubtful = !draft.state.winner->error.ok() &&
                             version != values_version.load() &&
                             attempt < kMostAttempts;
    if (is_doubtful || !drafts.IsCurrent()) continue;
    // A reader may notice an absl::SetFlag. It cannot call the listeners, so
    // they are given that change with the next commit.
    if (draft.was_initialized && draft.state.winner != draft.before) {
      Committed noticed;
      drafts.ListTransitions(noticed.transitions);
      QueueForListenersLocked(noticed);
    }
    return drafts.Install();
  }
}

bool NeedsNoCommitLocked(const Entry& entry) {
  return entry.state_if_any() == nullptr && !entry.limits().check &&
         (SourceTable::Get().skipping().empty() ||
          ClaimSkippedKeysLocked(entry).empty());
}

void Initialize(Entry& entry, Variables& variables) {
  if (entry.initialized() && entry.adoption == nullptr) return;
  if (IsInitializing(entry)) return;
  EvaluateOnce(entry);
  if (!HasVariable(entry, variables) &&
      (entry.adoption == nullptr || entry.adoption->IsUntouched())) {
    const MutexLock lock(registry_mutex);
    if (NeedsNoCommitLocked(entry)) return entry.InitializeAtDefault();
  }
  CommitForReader(entry, variables);
}

void InitializeDependentsWithLimits() {
  static std::atomic<size_t> done{0};
  if (done.load() == EntryCount()) return;
  std::vector<Entry*> found;
  size_t count = 0;
  {
    const MutexLock lock(registry_mutex);
    count = EntriesLocked().size();
    for (Entry* entry : EntriesLocked().subspan(done.load())) {
      constexpr uint64_t kBoth = kHasReads | kHasLimits;
      if ((entry->handle.digest & kBoth) == kBoth) found.push_back(entry);
    }
  }
  for (Entry* entry : found) Initialize(*entry);
  done = count;
}

void Initialize(Entry& entry) {
  if (entry.published.ready()) return;
  Variables variables;
  Initialize(entry, variables);
}

Reading PeekGlobal(Entry& entry) {
  // A saver on another thread may undo the initialization, so this may repeat.
  while (true) {
    Initialize(entry);
    if (entry.published.ready()) {
      if (!IsScalar(entry.type))
        return Reading::Of(entry.published.CopyLayer());
      return {&entry, LoadWord(entry.published.word())};
    }
    const MutexLock lock(registry_mutex);
    if (entry.initialized() || IsInitializing(entry))
      return Reading::Of(entry.winner());
  }
}

KNOBS_INTERNAL_END
