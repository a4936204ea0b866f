#include "core/trial.h"

#include <algorithm>

#include "base/errors.h"
#include "core/validation.h"
#include "value/fault.h"

KNOBS_INTERNAL_BEGIN
namespace {

WorkLock trial_lock;

const ForeignFlag& FlagOf(const Layer& layer) {
  return *layer.entry.adoption->flag;
}

bool IsFromDefault(const Layer& layer) {
  return layer.origin.kind.source == Source::kDefault;
}

}  // namespace

bool Trial::NeedsWrite(const Draft& draft) const {
  const Entry& entry = *draft.entry;
  const Layer& winner = *draft.state.winner;
  const ForeignFlag& flag = FlagOf(winner);
  if (!winner.error.ok() || (!entry.has_started() && entry.id >= ids_))
    return false;
  if (!SameValue(draft.state.last_seen->value, winner.value)) return true;
  // A source may give the default itself, and the library must then say so.
  return !entry.has_started() && flag.is_default() &&
         (!IsFromDefault(winner) || flag.has_unchecked_default());
}

bool Trial::Covers(Drafts& drafts) {
  size_t covered = 0;
  wanted_.clear();
  for (Draft& draft : drafts) {
    const Adoption* adoption = draft.entry->adoption;
    if (adoption == nullptr || adoption->flag->library().is_abseil) continue;
    State& state = draft.state;
    const Value& value = state.winner->value;
    const auto set = set_.find(draft.entry);
    const bool is_set =
        set != set_.end() && SameValue(set->second.winner->value, value);
    if (is_set || NeedsWrite(draft))
      wanted_.push_back({state.winner, state.last_seen});
    if (!is_set) continue;
    ++covered;
    state.last_seen = MakeLastSeen(value, value, state.last_seen->given);
  }
  is_due_ = covered < wanted_.size() || covered < set_.size();
  return !is_due_;
}

absl::Status Trial::Set(const Write& write) {
  const Layer& winner = *write.winner;
  const ForeignFlag& flag = FlagOf(winner);
  ++winner.entry.adoption->trials;
  const bool is_unchanged = SameValue(write.before->value, winner.value);
  if (is_forced_
          ? flag.Write(winner.value, winner.entry.secret())
          : flag.TrySet(winner.value, is_unchanged && IsFromDefault(winner))) {
    return absl::OkStatus();
  }
  const Domain domain = winner.entry.domain();
  return BadValue(domain.name,
                  {FaultOf(domain, Input::Of(winner.value),
                           InvalidArgument("the flag's validator refuses it"))},
                  [&](int /*line*/) { return winner.origin.ToString(); });
}

absl::Status Trial::RunAgain() {
  if (turn_.has_value()) End(/*undo=*/true);
  if (wanted_.empty()) return absl::OkStatus();
  const LayerPtr first = wanted_.front().winner;
  if (FlagLibraryScope::IsOnThisThread()) {
    return FailedPrecondition(Cat(
        first->entry.name, " cannot change during a call from its library"));
  }
  turn_.emplace();
  {
    const MutexLock lock(registry_mutex);
    trial_lock.WaitUntilFree();
    trial_lock.Take();
  }

  // The program may have written a flag, which the commit must see first.
  bool is_outdated = false;
  for (Write& write : wanted_) {
    const ForeignFlag& flag = FlagOf(*write.winner);
    write.has_validator = flag.has_validator();
    if (SameValue(flag.Read(), write.before->value)) continue;
    Initialize(write.winner->entry);
    is_outdated = true;
  }
  if (is_outdated) return absl::OkStatus();

  // Once the program runs, no other flag is set until every validator has
  // agreed. Before that, validators come last, so that they can read the
  // others. The saver makes flags count as unset again, but would undo other
  // threads' writes too.
  const bool is_running = started_ids.load() != 0;
  const auto last = std::partition(
      wanted_.begin(), wanted_.end(),
      [&](const Write& write) { return write.has_validator == is_running; });
  if (!is_running && last != wanted_.end() && wanted_.size() > 1)
    saver_ = FlagOf(*first).library().save_all();

  const UserCodeScope no_writes(UserCodeScope::Running::kCommit);
  for (const Write& write : wanted_) {
    set_.emplace(&write.winner->entry, write);
    if (absl::Status status = Set(write); !status.ok()) return status;
  }
  return absl::OkStatus();
}

void Trial::End(bool undo) {
  for (const auto& [entry, write] : set_) {
    // The validator runs again, so its side effects are undone too.
    const UserCodeScope no_writes(UserCodeScope::Running::kCommit);
    const ForeignFlag& flag = FlagOf(*write.winner);
    if (undo && !SameValue(flag.Read(), write.before->value))
      flag.Write(write.before->value, entry->secret());
  }
  if (undo) saver_ = nullptr;
  for (const auto& [entry, write] : std::exchange(set_, {}))
    ++entry->adoption->trials;
  {
    const MutexLock lock(registry_mutex);
    // A saver cannot be dismissed, but start-up succeeds only once.
    [[maybe_unused]] static std::shared_ptr<void>* volatile kept = nullptr;
    if (saver_ != nullptr) kept = new std::shared_ptr<void>(std::move(saver_));
    trial_lock.Release();
  }
  turn_.reset();
}

KNOBS_INTERNAL_END
