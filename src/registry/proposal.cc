#include "registry/proposal.h"

#include "registry/registry.h"
#include "registry/user_code.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN

// The state that a commit would give one option.
struct Draft {
  explicit Draft(Entry& option) ABSL_SHARED_LOCKS_REQUIRED(registry_mutex)
      : entry(&option),
        revision(option.revision()),
        state(option.state()),
        replaced(option.Winner(state)) {}

  Entry* entry;
  uint32_t revision;  // The entry's revision when its state was copied.
  State state;

  // The winner before the commit. TryInstall also keeps the layer that it
  // replaces here, so that the layer is not destroyed under the lock.
  LayerPtr replaced;
};

namespace {

using Drafts = absl::InlinedVector<Draft, 1>;

// Grows before each writer's commit is published.
std::atomic<uint64_t> writes{0};

// Returns the index of the option's draft, which it adds if there is none.
size_t DraftIndexLocked(Entry& entry, Drafts& drafts)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  if (entry.draft_index >= drafts.size() ||
      drafts[entry.draft_index].entry != &entry) {
    entry.draft_index = static_cast<uint32_t>(drafts.size());
    drafts.emplace_back(entry);
  }
  return entry.draft_index;
}

absl::Status CheckChange(const Change& change, const State& next,
                         CommitChecks checks) {
  const auto& [entry, before, after] = change;
  const Domain& domain = entry->domain();
  if (next.retired) {
    return absl::FailedPreconditionError(
        Cat(entry->name, " was retired by a ConfigSaver"));
  }
  // A file or preset may go beneath a bad variable that wins already.
  if (after == before) return absl::OkStatus();
  if (!after->error.ok()) {
    return checks >= CommitChecks::kReadable ? after->error : absl::OkStatus();
  }
  if (next.latched && !SameValue(next.latched->value, after->value)) {
    return absl::FailedPreconditionError(
        Cat(entry->name, ": cannot take ", Display(domain, after->value),
            " from ", after->origin.ToString(),
            ": it is a start-up option, and the program has already read ",
            Display(domain, next.latched->value)));
  }
  if (!domain.check || SameValue(before->value, after->value))
    return absl::OkStatus();
  // If a lower layer now wins, it passed the check when it was added. But the
  // check may read options that have changed since, so it runs again.
  const bool was_hidden =
      next.layers.empty() || entry->CopyState().Find(after->origin) == after;
  return was_hidden ? RunCheck(*after) : absl::OkStatus();
}

// Installs the new states, which cannot fail. Returns false, with nothing
// installed, if another commit changed one of the options since it was copied.
// Writers hold commit_mutex, so every conflict involves a first reading or a
// latch. Those happen once for each option, so the retries end.
bool TryInstall(Drafts& drafts, bool for_reader) {
  const MutexLock lock(registry_mutex);
  for (const Draft& draft : drafts) {
    if (draft.entry->revision() != draft.revision) return false;
  }
  if (!for_reader) ++writes;
  for (auto& [entry, revision, state, replaced] : drafts) {
    if (state == entry->state()) continue;
    // Raise the version before publishing, so that a thread that reads the new
    // value does not use its old fingerprint.
    if (!for_reader && entry->definition().in_fingerprint)
      ++fingerprint_version;
    replaced = entry->Install(state);
  }
  return true;
}

}  // namespace

void Proposal::MakeDrafts(Drafts& drafts) {
  drafts.reserve(steps_.size());
  {
    const MutexLock lock(registry_mutex);
    for (const Origin& origin : withdrawn_) {
      for (Entry* entry : GetRegistry().entries) {
        if (entry->state().retired || !entry->state().Find(origin)) continue;
        const size_t index = DraftIndexLocked(*entry, drafts);
        drafts[index].state.Withdraw(origin);
      }
    }
    for (Step& step : steps_)
      step.draft = DraftIndexLocked(*step.entry, drafts);
  }
  for (const auto& [entry, layer, edit, draft] : steps_) {
    if (layer == nullptr) {
      edit(drafts[draft].state);
    } else if (const absl::Status status = RunCheck(*layer); status.ok()) {
      drafts[draft].state.Put(layer);
    } else {
      Fail(status);
    }
  }
}

absl::Status Proposal::Commit(CommitChecks checks) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (!status.ok()) return status;
  Changes changes;
  for (bool installed = false; !installed;) {
    changes.clear();
    // The drafts outlive the lock, so old values are destroyed unlocked.
    Drafts drafts;
    const Scope no_overrides;
    // A write from a temporary value's destructor would otherwise take the lock
    // twice.
    const UserCodeScope no_writes(UserCodeScope::Reads::kNormal);
    const MutexLock lock(commit_mutex);
    MakeDrafts(drafts);
    changes.reserve(drafts.size());
    for (auto& [entry, revision, state, replaced] : drafts) {
      changes.push_back({entry, std::move(replaced), entry->Winner(state)});
      if (checks != CommitChecks::kNone)
        Fail(CheckChange(changes.back(), state, checks));
    }
    if (!errors_.empty()) return errors_.ToStatus();
    if (checks == CommitChecks::kRules) status = RunRules(changes);
    if (!status.ok()) return status;
    installed = TryInstall(drafts, /*for_reader=*/false);
  }
  RunCallbacks(changes);
  return status;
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
    if (TryInstall(drafts, /*for_reader=*/true)) return;
  }
}

absl::Status RunCheck(const Layer& layer) {
  const Domain& domain = layer.entry.domain();
  if (!domain.check) return absl::OkStatus();
  return ValidateOption(domain, Input::Of(layer.value), layer.origin,
                        UserCheck::kRun)
      .status();
}

KNOBS_INTERNAL_END
