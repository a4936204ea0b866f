#include "registry/proposal.h"

#include "absl/algorithm/container.h"
#include "registry/registry.h"
#include "registry/user_code.h"
#include "value/format.h"
#include "value/type.h"

namespace knobs::internal {
namespace {

// Returns the index of the option's change, which it adds if there is none.
size_t ChangeIndexLocked(Entry& entry, Changes& changes)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  if (entry.change_index >= changes.size() ||
      changes[entry.change_index].entry != &entry) {
    entry.change_index = changes.size();
    changes.push_back({&entry, entry.state(), entry.state()});
  }
  return entry.change_index;
}

absl::Status CheckChange(const Change& change, CommitChecks checks) {
  const Entry& entry = *change.entry;
  if (change.before.retired) {
    return absl::FailedPreconditionError(
        Cat(entry.name, " was retired by a ConfigSaver"));
  }
  const LayerPtr& before = change.old_winner();
  const LayerPtr& after = change.new_winner();
  // A file or preset may go beneath a bad variable that wins already.
  if (after == before) return absl::OkStatus();
  if (!after->error.ok()) {
    return checks >= CommitChecks::kReadable ? after->error : absl::OkStatus();
  }
  const LayerPtr& latched = change.before.latched;
  if (latched != nullptr && !SameValue(latched->value, after->value)) {
    return absl::FailedPreconditionError(
        Cat(entry.name, ": cannot take ", Display(entry.domain(), after->value),
            " from ", after->origin.ToString(),
            ": it is a start-up option, and the program has already read ",
            Display(entry.domain(), latched->value)));
  }
  // An uncovered value passed the check once, but the check may read options
  // that have changed since.
  const bool uncovered = change.after.layers.empty() ||
                         absl::c_linear_search(change.before.layers, after);
  return uncovered && !SameValue(before->value, after->value)
             ? RunCheck(*after)
             : absl::OkStatus();
}

// Installs the new states, which cannot fail. Returns false, with nothing
// installed, if another commit changed one of the options since the draft. One
// of the two commits is then a reader's, which each option needs only once.
bool TryInstall(const Changes& changes, bool for_reader) {
  absl::InlinedVector<LayerPtr, 1> dropped_after_unlocking;
  const MutexLock lock(registry_mutex);
  for (const Change& change : changes) {
    if (!(change.entry->state() == change.before)) return false;
  }
  for (const auto& [entry, before, after] : changes) {
    if (after == before) continue;
    // This is first, so a thread that reads the new value gets a new
    // fingerprint.
    if (!for_reader && entry->definition().in_fingerprint)
      ++fingerprint_version;
    dropped_after_unlocking.push_back(entry->Install(after));
  }
  return true;
}

}  // namespace

Changes Proposal::Draft() {
  Changes changes;
  changes.reserve(edits_.size());
  {
    const MutexLock lock(registry_mutex);
    for (const Origin& origin : withdrawn_) {
      for (Entry* entry : GetRegistry().entries) {
        if (entry->state().retired || !entry->state().Find(origin)) continue;
        const size_t index = ChangeIndexLocked(*entry, changes);
        changes[index].after.Withdraw(origin);
      }
    }
    for (Step& step : edits_)
      step.change = ChangeIndexLocked(*step.entry, changes);
  }
  for (const Step& step : edits_) Fail(step.edit(changes[step.change].after));
  return changes;
}

absl::Status Proposal::Commit(CommitChecks checks) {
  absl::Status allowed = UserCodeScope::CheckMayWrite();
  if (!allowed.ok()) return allowed;
  Changes changes;
  {
    const Scope no_overrides;
    // A write from a value's destructor would otherwise take the lock twice.
    const UserCodeScope no_writes(UserCodeScope::Reads::kNormal);
    const MutexLock lock(commit_mutex);
    do {
      changes = Draft();
      for (const Change& change : changes) {
        if (checks >= CommitChecks::kOptions) Fail(CheckChange(change, checks));
      }
      if (checks >= CommitChecks::kRules && errors_.empty()) {
        RunRules(changes, errors_);
      }
      if (!errors_.empty()) return errors_.ToStatus();
    } while (!TryInstall(changes, /*for_reader=*/false));
  }
  RunCallbacks(changes);
  return absl::OkStatus();
}

void Proposal::CommitForReader() {
  const Scope no_overrides;
  while (!TryInstall(Draft(), /*for_reader=*/true)) {
  }
}

absl::Status RunCheck(const Layer& layer) {
  const Domain& domain = layer.entry.domain();
  if (!domain.check) return absl::OkStatus();
  return ValidateOption(domain, Input::Of(layer.value), layer.origin,
                        UserCheck::kRun)
      .status();
}

}  // namespace knobs::internal
