#include "registry/proposal.h"

#include "base/errors.h"
#include "registry/registry.h"
#include "registry/user_code.h"
#include "registry/validation.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN

// The state that a commit would give one option.
struct Draft {
  explicit Draft(Entry& option) ABSL_SHARED_LOCKS_REQUIRED(registry_mutex)
      : entry(&option),
        revision(option.revision()),
        state(option.state()),
        old_layers(state.layers),
        before(option.Winner(state)),
        highest_before(option.Highest(state).get()) {}

  Entry* entry;
  uint32_t revision;  // The entry's revision when its state was copied.
  State state;
  LayerStack old_layers;
  LayerPtr before;                 // The winner before the commit.
  const Layer* highest_before;     // This differs while a value is held back.
  const Layer* checked = nullptr;  // The last layer that the commit checked.
  bool skipped_check = false;      // The commit put a layer without its check.
  Garbage garbage;
};

namespace {

using Drafts = absl::InlinedVector<Draft, 1>;

// Grows before each writer's commit is published.
std::atomic<uint64_t> writes{0};

// Returns the index of the option's draft, which it adds if there is none.
size_t DraftIndexLocked(Entry& entry, Drafts& drafts)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  uint32_t& index = entry.draft_index();
  if (index >= drafts.size() || drafts[index].entry != &entry) {
    index = static_cast<uint32_t>(drafts.size());
    drafts.emplace_back(entry);
  }
  return index;
}

// Names whatever has read a latched option.
std::string ReaderOf(const Entry& latched) {
  const MutexLock lock(registry_mutex);
  for (const Entry* entry : GetRegistry().computed) {
    for (const LayerPtr& input : entry->definition().inputs) {
      if (&input->entry == &latched)
        return Cat("the definition of ", entry->name);
    }
  }
  return "the program";
}

bool BreaksLatch(const Draft& draft) {
  const Layer& highest = *draft.entry->Highest(draft.state);
  return draft.state.latched && highest.error.ok() &&
         !SameValue(draft.state.latched->value, highest.value);
}

// Only a reload or a provider may begin to hold a value back. Any other commit
// may leave that as it is, or end it.
void UpdateHeld(Draft& draft, bool while_running) {
  const bool was_held = std::exchange(draft.state.held, nullptr) != nullptr;
  if (!BreaksLatch(draft)) return;
  if (while_running ||
      (was_held && SameValue(draft.highest_before->value,
                             draft.entry->Highest(draft.state)->value))) {
    draft.state.held = draft.before;
  }
}

absl::Status CheckChange(const Transition& change, const Draft& draft,
                         CommitChecks checks) {
  const State& next = draft.state;
  const auto& [entry, before, after] = change;
  const Domain& domain = entry->domain();
  if (next.retired) {
    return FailedPrecondition(
        Cat(entry->name, " was retired by a ConfigSaver"));
  }
  // A file or preset may go beneath a bad variable that wins already.
  if (after == before) return absl::OkStatus();
  if (!after->error.ok()) {
    return checks >= CommitChecks::kReadable ? after->error : absl::OkStatus();
  }
  if (BreaksLatch(draft)) {
    return FailedPrecondition(
        Cat(entry->name, ": cannot take ", DisplayBriefly(domain, after->value),
            " from ", after->origin.ToString(),
            ": it is a start-up option, and ", ReaderOf(*entry),
            " has already read ", DisplayBriefly(domain, next.latched->value)));
  }
  if (!domain.check || SameValue(before->value, after->value))
    return absl::OkStatus();
  // If a lower layer now wins, it passed the check when it was added. But the
  // check may read options that have changed since, so it runs again.
  const bool was_hidden =
      next.layers.empty() ||
      (after.get() != draft.checked &&
       (draft.skipped_check || draft.old_layers.Find(after->origin) == after));
  return was_hidden ? RunCheck(*after) : absl::OkStatus();
}

// A reader may notice an absl::SetFlag. It cannot call the listeners, so they
// hear of that change with the next commit.
void QueueIfSetFlagLocked(const Draft& draft)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  Entry* entry = draft.entry;
  const LayerPtr& after = entry->Winner(draft.state);
  if (entry->adoption != nullptr && entry->state().env_read &&
      after != draft.before) {
    QueueForListenersLocked({{{entry, draft.before, after}}});
  }
}

}  // namespace

// Installs the new states, which cannot fail. Returns false, with nothing
// installed, if another commit changed one of the options since it was copied.
// Writers hold commit_mutex, so every conflict involves a first reading, a
// latch or a sighting. Those happen once for each option or change of a flag,
// so the retries end.
bool Proposal::TryInstall(Drafts& drafts, const Committed* commit) {
  const bool for_reader = commit == nullptr;
  const MutexLock lock(registry_mutex);
  for (const Draft& draft : drafts) {
    if (draft.entry->revision() != draft.revision) return false;
  }
  if (for_reader) {
    QueueIfSetFlagLocked(drafts.front());
  } else {
    ++writes;
    QueueForListenersLocked(*commit);
  }
  if (!replacements_.empty()) replacements_.Record();
  for (Draft& draft : drafts) {
    Entry* entry = draft.entry;
    if (draft.state == entry->state() && !entry->awaits_install()) continue;
    // Raise the version before publishing, so that a thread that reads the new
    // value does not use its old fingerprint.
    if (!for_reader && entry->in_fingerprint()) ++fingerprint_version;
    if (entry->domain().secret) ++sources_version;
    draft.garbage = entry->Install(draft.state);
  }
  return true;
}

void Proposal::PutInDraft(const LayerPtr& layer, size_t step, Draft& draft) {
  const std::optional<uint64_t> place =
      replacements_.PlaceFor(layer->origin, step);
  if (!place.has_value()) return;
  const LayerPtr old =
      mode_ == Mode::kWhileRunning && layer->entry.domain().check
          ? draft.old_layers.Find(layer->origin)
          : nullptr;
  if (old != nullptr && SameValue(old->value, layer->value)) {
    draft.skipped_check = true;
  } else if (const absl::Status status = RunCheck(*layer); status.ok()) {
    draft.checked = layer.get();
  } else {
    return Fail(status);
  }
  draft.state.layers.Put(layer, *place);
}

void Proposal::MakeDrafts(Drafts& drafts) {
  const auto is_replaced = [this](const Origin& origin) {
    return replacements_.Has(origin);
  };
  drafts.reserve(steps_.size());
  size_t with_old_layers = 0;
  {
    const MutexLock lock(registry_mutex);
    const Replacements::Plan plan = replacements_.Prepare();
    outdated_ |= plan.outdated;
    // A new source gave nothing, which saves a search of every other's layers.
    // But an outcome names each option that is held back, whatever its source.
    if (plan.may_have_layers || mode_ == Mode::kWhileRunning) {
      for (Entry* entry : GetRegistry().entries) {
        const State& state = entry->state();
        if (!state.retired && (state.held || state.layers.AnyOf(is_replaced)))
          DraftIndexLocked(*entry, drafts);
      }
      with_old_layers = drafts.size();
    }
    for (Step& step : steps_)
      step.draft = DraftIndexLocked(*step.entry, drafts);
  }
  for (size_t i = 0; i < with_old_layers; ++i)
    drafts[i].state.layers.WithdrawIf(is_replaced);
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    if (step.layer != nullptr) {
      PutInDraft(step.layer, i, drafts[step.draft]);
    } else {
      step.edit(drafts[step.draft].state);
    }
  }
}

absl::Status Proposal::Commit(CommitChecks checks) {
  return Run(Mode::kCommit, checks).status();
}

absl::StatusOr<Committed> Proposal::CommitWhileRunning() {
  return Run(Mode::kWhileRunning, CommitChecks::kRules);
}

absl::StatusOr<Committed> Proposal::Preview() {
  return Run(Mode::kPreview, CommitChecks::kRules);
}

absl::StatusOr<Committed> Proposal::Run(Mode mode, CommitChecks checks) {
  mode_ = mode;
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (!status.ok()) return status;
  Committed committed;
  committed.actor = actor_;
  Transitions& changes = committed.transitions;
  for (bool installed = false; !installed;) {
    committed.held_back.clear();
    changes.clear();
    // The drafts outlive the lock, so old values are destroyed unlocked.
    Drafts drafts;
    const Scope no_overrides;
    // A write from a temporary value's destructor would otherwise take the lock
    // twice.
    const UserCodeScope no_writes(UserCodeScope::Reads::kNormal);
    const CommitLock lock;
    MakeDrafts(drafts);
    if (outdated_) return Error(absl::StatusCode::kAborted, "out of date");
    changes.reserve(drafts.size());
    for (Draft& draft : drafts) {
      const bool while_running = mode == Mode::kWhileRunning;
      if (while_running && draft.state.layers.SaysTheSameAs(draft.old_layers))
        draft.state.layers = draft.old_layers;
      if (checks != CommitChecks::kNone) UpdateHeld(draft, while_running);
      if (while_running && draft.state.held)
        committed.held_back.push_back(draft.entry);
      changes.push_back({draft.entry, std::move(draft.before),
                         draft.entry->Winner(draft.state)});
      if (checks != CommitChecks::kNone)
        Fail(CheckChange(changes.back(), draft, checks));
    }
    if (!errors_.empty()) return errors_.ToStatus();
    if (checks == CommitChecks::kRules) status = RunRules(committed);
    if (!status.ok()) return status;
    if (mode == Mode::kPreview) return committed;
    installed = TryInstall(drafts, &committed);
  }
  RunCallbacks(committed);
  return committed;
}

void Proposal::CommitForReader() {
  const Scope no_overrides;
  constexpr int kMostAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    const uint64_t writes_before = writes.load();
    Drafts drafts;
    MakeDrafts(drafts);
    // A check may have failed only because it read other options on both sides
    // of a write. The error would be kept, so try again.
    const Draft& draft = drafts.front();
    if (writes != writes_before && attempt < kMostAttempts &&
        !draft.entry->Winner(draft.state)->error.ok())
      continue;
    if (TryInstall(drafts, /*commit=*/nullptr)) return;
  }
}

KNOBS_INTERNAL_END
