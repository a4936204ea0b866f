#include "core/proposal.h"

#include <algorithm>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "core/drafts.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/registry.h"
#include "core/rules.h"
#include "core/secrets.h"
#include "core/source_table.h"
#include "core/trial.h"
#include "knobs/internal/frames.h"
#include "value/format.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::string_view KeyOf(const Layer& layer) {
  const OriginDetails* details = layer.origin.details.get();
  if (details == nullptr || details->key.empty()) return layer.entry.name;
  return details->key;
}

bool GiveTheSame(const LayerPtr& a, const LayerPtr& b) {
  return a == b || (a && b && SameValueAndError(*a, *b));
}

bool IsUpdate(CommitMode mode) {
  return mode == CommitMode::kUpdate || mode == CommitMode::kPreviewUpdate;
}

bool IsPreview(CommitMode mode) {
  return mode == CommitMode::kPreview || mode == CommitMode::kPreviewUpdate;
}

// True if a whole value lies above the one from `source`.
bool IsHidden(const State& state, const Origin& source) {
  if (state.top()->origin.SameSource(source)) return false;
  for (const LayerPtr& layer : state.layers.ToVector()) {
    if (layer->origin.SameSource(source)) break;
    if (layer->is_in_force() && !IsEdit(layer->value)) return true;
  }
  return false;
}

// Returns why a settled draft may not take effect.
absl::Status Refusal(const Draft& draft, CommitMode mode) {
  const Entry& entry = *draft.entry;
  const State& state = draft.state;
  const Layer& after = *state.winner;
  if (state.retired) {
    if (!draft.is_edited) return absl::OkStatus();
    return FailedPrecondition(Cat(entry.name, " was retired by a ConfigSaver"));
  }
  if (state.winner == draft.before) return absl::OkStatus();
  if (!after.error.ok()) {
    // A file or preset may go beneath a bad variable that wins already.
    const bool is_old = (after.origin == draft.before->origin &&
                         after.error == draft.before->error) ||
                        (!draft.was_initialized && !draft.is_edited);
    return is_old || mode == CommitMode::kStep ? absl::OkStatus() : after.error;
  }
  if (state.frozen && !SameValue(state.frozen->value, after.value)) {
    const Domain domain = entry.domain();
    return FailedPrecondition(
        Cat(entry.name, ": cannot take ", DisplayBriefly(domain, after.value),
            " from ", after.origin.ToString(),
            ": it is a start-up option, and the program has already read ",
            DisplayBriefly(domain, state.frozen->value)));
  }
  return absl::OkStatus();
}

bool LosesRequiredValue(const Draft& draft) {
  return draft.entry->spec().required &&
         draft.state.top() == draft.state.default_layer &&
         draft.old_layers.TopOr(nullptr) != nullptr;
}

}  // namespace

// One try at a commit: copy, edit, check, and install.
class Proposal::Attempt {
 public:
  Attempt(Proposal& proposal, CommitMode mode)
      : proposal_(proposal),
        mode_(mode),
        errors_(proposal.errors_),
        drafts_(proposal.variables_) {}

  // Returns false if the proposal is outdated.
  bool Copy() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    if (!proposal_.expected_.empty() && IsOutdated()) return false;
    size_t count = proposal_.changes_.size();
    for (const SourceUpdate& update : proposal_.updates_)
      count += update.values.layers.size();
    drafts_.Reserve(count);
    for (SourceUpdate& update : proposal_.updates_) Copy(update);
    for (Change& change : proposal_.changes_)
      change.draft = drafts_.Add(*change.entry);
    drafts_.AddDependents();
    return true;
  }

  absl::Status EditAndCheck(Committed& commit)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex) {
    for (Plan& plan : plans_) Apply(plan);
    for (const Change& change : proposal_.changes_) {
      Draft& draft = drafts_[change.draft];
      if (change.is_test) continue;
      errors_.Add(change.layer ? draft.Put(change.layer) : change.step(draft));
    }
    if (mode_ == CommitMode::kRestore) {
      drafts_.SettleLater();
    } else {
      Settle();
    }
    is_listed_ = mode_ != CommitMode::kChange || HasObservers();
    if (is_listed_) drafts_.ListTransitions(commit.transitions);
    if (!errors_.empty()) return errors_.ToStatus();
    if (IsUpdate(mode_) || IsPreview(mode_)) NoteOutcome();
    if (mode_ == CommitMode::kStep || mode_ == CommitMode::kRestore)
      return absl::OkStatus();
    return CheckRules(drafts_, commit);
  }

  Drafts& drafts() { return drafts_; }

  // True if the sources have changed since the proposal read their content, or
  // if an option has begun to be used that a skipped key is for.
  bool IsOutdated() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    for (const auto& [source, revision, content] : proposal_.expected_) {
      if (SourceTable::Get().RevisionOf(source) != revision) return true;
    }
    for (SourceUpdate& update : proposal_.updates_) {
      if (update.values.skipped.empty()) continue;
      for (const Entry* entry :
           EntriesLocked().subspan(proposal_.options_at_start_)) {
        if (entry->initialized() &&
            !update.values.skipped.Claim(*entry).empty())
          return true;
      }
    }
    return false;
  }

  // False if a reader has changed what this attempt copied.
  bool IsCurrent() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    for (const Plan& plan : plans_) {
      const SourceRecord* record = SourceTable::Get().Find(plan.update->source);
      if (record != nullptr && record->entries.size() != plan.entries)
        return false;
    }
    return drafts_.IsCurrent() && (is_listed_ || !HasObservers());
  }

  void Install() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    drafts_.Install();
    SourceTable& table = SourceTable::Get();
    for (const Expected& offer : proposal_.expected_) {
      const SourceRecord* old = table.Find(offer.source);
      if (old == nullptr || old->refused.empty() || !offer.content) continue;
      table.Edit(offer.source, [&](SourceRecord& record) {
        record.Supersede(*offer.content);
      });
    }
    for (const Plan& plan : plans_) {
      SourceUpdate& update = *plan.update;
      if (update.action == SourceUpdate::Action::kWithdraw) {
        table.Erase(update.source);
      } else {
        table.Edit(update.source,
                   [&](SourceRecord& record) { Record(plan, record); });
      }
    }
  }

 private:
  // The drafts that one update concerns.
  struct Plan {
    SourceUpdate* update;
    Origin before;  // The source at its old rank.
    uint64_t place;
    size_t entries = 0;  // The number in the source's record.
    bool is_new = false;
    bool changes_values = false;

    // Those that lose the source's value, and for kAmend the key that goes.
    std::vector<std::pair<size_t, std::string_view>> losing{};
    std::vector<size_t> gaining{};  // One for each of the update's layers.
  };

  void Copy(SourceUpdate& update)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    SourceTable& table = SourceTable::Get();
    const SourceRecord* record = table.Find(update.source);
    Plan& plan = plans_.emplace_back(
        Plan{&update,
             {record ? *record->kind : update.source.kind, update.source.name},
             record && update.keeps_place ? record->place : table.NextPlace(),
             record ? record->entries.size() : 0,
             record == nullptr});
    if (record != nullptr && update.action != SourceUpdate::Action::kAmend) {
      for (Entry* entry : record->entries) {
        if (!entry->retired())
          plan.losing.emplace_back(drafts_.Add(*entry), "");
      }
    } else if (record != nullptr) {
      for (const std::string& key : update.removed) {
        Entry* entry = FindByKeyLocked(key);
        if (entry != nullptr && record->entries.count(entry) != 0)
          plan.losing.emplace_back(drafts_.Add(*entry), key);
      }
    }
    for (const LayerPtr& layer : update.values.layers)
      plan.gaining.push_back(drafts_.Add(layer->entry));
  }

  void Apply(Plan& plan) {
    const SourceUpdate& update = *plan.update;
    const Origin& source = update.source;
    const bool amends = update.action == SourceUpdate::Action::kAmend;
    for (const auto& [index, key] : plan.losing) {
      LayerStack& layers = drafts_[index].state.layers;
      const LayerPtr old = layers.Find(plan.before);
      if (old != nullptr && (!amends || !old->error.ok() || KeyOf(*old) == key))
        layers.Withdraw(plan.before);
    }
    for (size_t i = 0; i < plan.gaining.size(); ++i) {
      const LayerPtr& layer = update.values.layers[i];
      Draft& draft = drafts_[plan.gaining[i]];
      const LayerPtr other = amends ? draft.state.layers.Find(source) : nullptr;
      if (other != nullptr) {
        errors_.Add(InvalidArgument(Cat(layer->origin.ToString(),
                                        ": it is a duplicate of the key ",
                                        QuoteName(KeyOf(*other)))));
      }
      const bool unchanged =
          IsUpdate(mode_) && !plan.is_new &&
          GiveTheSame(draft.old_layers.Find(plan.before), layer);
      errors_.Add(draft.Put(layer, plan.place, unchanged));
    }
    const auto differs = [&](size_t index) {
      const Draft& draft = drafts_[index];
      return !GiveTheSame(draft.old_layers.Find(plan.before),
                          draft.state.layers.Find(source));
    };
    plan.changes_values =
        plan.is_new || absl::c_any_of(plan.gaining, differs) ||
        absl::c_any_of(plan.losing,
                       [&](const auto& lost) { return differs(lost.first); });
  }

  void Settle() {
    const bool is_update = IsUpdate(mode_);
    for (Draft& draft : drafts_) {
      if (is_update && draft.state.layers.SaysTheSameAs(draft.old_layers))
        draft.state.layers = draft.old_layers;
    }
    drafts_.Settle(is_update ? Drafts::IfFrozen::kHoldBack
                             : Drafts::IfFrozen::kLeaveToCaller);
    // After a bad value, what its dependents make of the rest means nothing.
    for (const Draft& draft : drafts_) {
      if (draft.is_edited || errors_.empty())
        errors_.Add(Refusal(draft, mode_));
      if (mode_ != CommitMode::kStep && LosesRequiredValue(draft))
        errors_.Add(MissingRequired(*draft.entry));
    }
    for (const Change& change : proposal_.changes_) {
      if (change.is_test) errors_.Add(change.step(drafts_[change.draft]));
    }
  }

  void NoteOutcome() {
    proposal_.hidden_.clear();
    for (const Plan& plan : plans_) {
      const SourceUpdate& update = *plan.update;
      for (size_t i = 0; i < plan.gaining.size(); ++i) {
        const Draft& draft = drafts_[plan.gaining[i]];
        if (IsHidden(draft.state, update.source) &&
            (update.action == SourceUpdate::Action::kAmend ||
             !GiveTheSame(draft.old_layers.Find(plan.before),
                          update.values.layers[i])))
          proposal_.hidden_.push_back(draft.entry);
      }
    }
    if (!IsPreview(mode_)) return;
    proposal_.held_back_.clear();
    for (const Draft& draft : drafts_) {
      proposal_.held_back_.emplace_back(
          draft.entry,
          !GiveTheSame(draft.state.winner, draft.state.after_restart));
    }
  }

  static void Record(const Plan& plan, SourceRecord& record) {
    SourceUpdate& update = *plan.update;
    bool has_changed = plan.changes_values || record.generation == 0;
    if (update.action == SourceUpdate::Action::kAmend) {
      for (const std::string& key : update.removed)
        has_changed |= record.skipped.Erase(key);
      has_changed |= !update.values.skipped.empty();
      record.skipped.Merge(update.values.skipped);
    } else {
      has_changed |= record.skipped.Paths() != update.values.skipped.Paths();
      record.skipped = SkippedKeys(update.values.skipped);
      record.refused.clear();
    }
    for (const LayerPtr& layer : update.values.layers)
      record.entries.insert(record.entries.end(), &layer->entry);
    if (has_changed) record.NoteChange();
    record.loaded_at = absl::Now();
    record.Revise();
    record.kind = &update.source.kind;
    record.place = plan.place;
    record.file = update.file;
  }

  Proposal& proposal_;
  const CommitMode mode_;
  Errors errors_;
  Drafts drafts_;
  std::vector<Plan> plans_;
  // A plain change that nobody observes needs no record.
  bool is_listed_ = false;
};

absl::Status MissingRequired(const Entry& entry) {
  const std::string variable = VariableOf(entry);
  std::vector<std::string> ways;
  if (HasFlag(entry)) ways.push_back(Cat("the flag --", entry.name));
  if (!variable.empty()) ways.push_back("the variable " + Printable(variable));
  return InvalidArgument(Cat(entry.name, " is required: give ",
                             Join(ways, ", "), ways.empty() ? "" : " or ",
                             "a key in a config file"));
}

void Proposal::Put(Entry& entry, const Input& input, Origin&& origin) {
  Initialize(entry, variables_);
  absl::StatusOr<Value> value = ValidateGiven(entry, input, origin);
  if (!value.ok()) return Fail(value.status());
  LayerPtr layer = entry.MakeLayer(std::move(origin), *std::move(value));
  if (!layer->origin.kind.named)
    return changes_.push_back({&entry, std::move(layer)});
  absl::c_find_if(updates_, [&](const SourceUpdate& update) {
    return update.source.SameSource(layer->origin);
  })->values.layers.push_back(layer);
}

void Proposal::Put(std::string_view name, const Input& input, Origin&& origin) {
  if (Entry* entry = Find(name, origin)) Put(*entry, input, std::move(origin));
}

void Proposal::PutIfDefault(Entry& entry, const Input& input, Origin&& origin) {
  const size_t count = changes_.size();
  Put(entry, input, std::move(origin));
  if (changes_.size() == count) return;
  Change& change = changes_.back();
  change.step = [layer = std::move(change.layer)](Draft& draft) {
    const bool has_default =
        draft.before->origin.kind.source == Source::kDefault;
    return has_default ? draft.Put(layer) : absl::OkStatus();
  };
}

Entry* Proposal::Find(std::string_view name, const Origin& origin) {
  Entry* entry = FindEntry(name);
  if (entry == nullptr) Fail(UnknownKey(name, origin, errors_));
  if (entry != nullptr) WarnIfAlias(*entry, name);
  return entry;
}

SourceUpdate& Proposal::Update(Origin source, SourceUpdate::Action action) {
  // Amendments add up. Otherwise only a source's last update counts.
  const auto earlier =
      absl::c_find_if(updates_, [&](const SourceUpdate& other) {
        return other.source.SameSource(source);
      });
  if (earlier != updates_.end()) {
    if (action == SourceUpdate::Action::kAmend) return *earlier;
    updates_.erase(earlier);
  }
  const MutexLock lock(registry_mutex);
  options_at_start_ = std::min(options_at_start_, EntriesLocked().size());
  expected_.push_back({source, SourceTable::Get().RevisionOf(source)});
  return updates_.emplace_back(
      SourceUpdate{std::move(source), action, expected_.back().revision != 0});
}

void Proposal::Offer(const Origin& source, uint64_t revision,
                     ContentPtr content) {
  content->Propose(*this);
  expected_.push_back({source, revision, std::move(content)});
}

void Proposal::By(std::string_view actor) {
  if (actor.empty() || actor == commit_.actor) return;
  commit_.actor += Cat(commit_.actor.empty() ? "" : ", ", actor);
}

void Proposal::Edit(Entry& entry, Step edit) {
  changes_.push_back({&entry, nullptr, std::move(edit)});
}

void Proposal::Verify(Entry& entry, Step test) {
  changes_.push_back({&entry, nullptr, std::move(test), /*is_test=*/true});
}

void Proposal::Complete(Outcome& outcome) const {
  for (const SourceUpdate& update : updates_) {
    for (const std::string& key : update.values.skipped.Paths()) {
      if (outcome.ignored.size() < SkippedKeys::kMostListed)
        outcome.ignored.push_back(WithoutSecret(key));
    }
  }
  std::set<std::string_view> hidden;
  for (const Entry* entry : hidden_) hidden.insert(entry->name);
  outcome.hidden = {hidden.begin(), hidden.end()};

  std::set<std::string> restarts(outcome.needs_restart.begin(),
                                 outcome.needs_restart.end());
  for (const auto& [entry, is_held_back] : held_back_) {
    restarts.erase(std::string(entry->name));
    if (is_held_back) restarts.emplace(entry->name);
  }
  outcome.needs_restart = {restarts.begin(), restarts.end()};
}

std::optional<absl::Status> Proposal::TryCommit(CommitMode mode) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (!status.ok()) return status;
  if (mode != CommitMode::kRestore) InitializeDependentsWithLimits();
  for (const SourceUpdate& update : updates_) {
    if (!IsPreview(mode)) update.values.skipped.WarnOfTypos();
    for (const LayerPtr& layer : update.values.layers)
      Initialize(layer->entry, variables_);
    for (const std::string& key : update.removed) {
      if (Entry* entry = FindByKey(key)) Initialize(*entry, variables_);
    }
  }
  DelayFork::YieldToFork();
  std::optional<DelayFork> until_flags_are_written;
  Trial trial(started_ids_, /*is_forced=*/mode == CommitMode::kRestore);
  for (bool is_current = false; !is_current;) {
    if (status = trial.Run(); !status.ok()) return status;
    // The attempt outlives the locks, so old values are destroyed unlocked.
    Attempt attempt(*this, mode);
    commit_.transitions.clear();
    const Scope no_overrides;
    // A write from a temporary value's destructor would otherwise take the lock
    // twice.
    const UserCodeScope no_writes(UserCodeScope::Running::kCommit);
    const CommitLock writers_wait;
    {
      const MutexLock lock(registry_mutex);
      if (!attempt.Copy()) return std::nullopt;
    }
    status = attempt.EditAndCheck(commit_);
    if (status.ok() && !IsPreview(mode) && !trial.Covers(attempt.drafts()))
      continue;
    for (const Transition& change : commit_.transitions) {
      if (change.entry->adoption != nullptr && !until_flags_are_written)
        until_flags_are_written.emplace();
    }
    const MutexLock lock(registry_mutex);
    if (!expected_.empty() && attempt.IsOutdated()) return std::nullopt;
    is_current = attempt.IsCurrent();
    if (is_current && status.ok() && !IsPreview(mode)) {
      QueueForListenersLocked(commit_);
      attempt.Install();
      if (started_ids_ > started_ids.load()) started_ids = started_ids_;
    }
  }
  if (!status.ok() || IsPreview(mode)) return status;
  trial.Keep();
  RunCallbacks(commit_, until_flags_are_written);
  return status;
}

KNOBS_INTERNAL_END
