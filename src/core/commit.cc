#include "core/commit.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/drafts.h"
#include "core/registry.h"
#include "core/source_table.h"
#include "knobs/internal/background_thread.h"

KNOBS_INTERNAL_BEGIN
namespace {

using Offers = std::vector<Offer>;

std::vector<std::string> NamesHeldBack() {
  std::vector<std::string> names;
  for (Change& change : ChangesHeldBack())
    names.push_back(std::move(change.name));
  return names;
}

Outcome OutcomeOf(const Proposal& proposal) {
  Outcome outcome = {ChangesOf(proposal.committed()), NamesHeldBack(), {}};
  proposal.Complete(outcome);
  return outcome;
}

struct Tried {
  std::optional<absl::StatusOr<Outcome>> outcome;  // Nothing if outdated.
  const Offer* bad;  // The first offer that has a bad key or value, if any.
};

Tried Try(const Offers& offers, CommitMode mode = CommitMode::kUpdate) {
  Proposal proposal;
  Tried tried = {std::nullopt, nullptr};
  std::optional<absl::Status> status;
  const absl::Status thrown = CatchInBackground([&] {
    for (const Offer& offer : offers) {
      proposal.Offer(offer.source, offer.revision, offer.content);
      if (!tried.bad && !proposal.errors().empty()) tried.bad = &offer;
    }
    status = proposal.TryCommit(mode);
  });
  if (!thrown.ok()) status = thrown;
  if (status.has_value() && !status->ok()) tried.outcome = *status;
  if (status.has_value() && status->ok()) tried.outcome = OutcomeOf(proposal);
  return tried;
}

// Returns the refused content that may succeed now, in groups.
std::vector<Offers> GroupsToRetry(size_t& options) {
  const MutexLock lock(registry_mutex);
  options = EntriesLocked().size();
  const SourceTable& table = SourceTable::Get();
  std::vector<Offers> groups(1);  // The first is the config files.
  bool has_bad_file = false;
  for (const SourceKey& key : table.refused()) {
    const SourceRecord& record = table.records().at(key);
    const bool is_file = key.first == kFromFile.label;
    for (const SourceRecord::Refused& refused : record.refused) {
      if (refused.bad_with_options == options) {
        has_bad_file |= is_file;
        continue;
      }
      (is_file ? groups.front() : groups.emplace_back())
          .push_back(
              {{*record.kind, key.second}, record.revision, refused.content});
    }
  }
  if (has_bad_file || groups.front().empty()) groups.erase(groups.begin());
  return groups;
}

// Returns the record of an offer's content while it is refused, or null.
SourceRecord::Refused* FindRefused(const Offer& offer)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  SourceRecord* record = SourceTable::Get().Find(offer.source);
  for (size_t i = record ? record->refused.size() : 0; i-- > 0;) {
    if (record->refused[i].content == offer.content) return &record->refused[i];
  }
  return nullptr;
}

// Adds each offer to its source's refused content, unless one is outdated.
bool Keep(const Offers& offers, const absl::Status& error,
          const Offer* bad = nullptr, size_t options = 0) {
  const MutexLock lock(registry_mutex);
  SourceTable& table = SourceTable::Get();
  for (const Offer& offer : offers) {
    if (table.RevisionOf(offer.source) != offer.revision) return false;
  }
  for (const Offer& offer : offers) {
    if (SourceRecord::Refused* refused = FindRefused(offer)) {
      refused->error = error;
      if (&offer == bad) refused->bad_with_options = options;
      continue;
    }
    table.Edit(offer.source, [&](SourceRecord& record) {
      record.Supersede(*offer.content);
      if (!offer.is_news) return;
      record.refused.push_back({offer.content, error});
      record.Revise();
    });
  }
  return true;
}

// Returns the changes that the refused content made.
ABSL_ATTRIBUTE_COLD std::vector<Change> Retry() {
  std::vector<Change> changes;
  // Returns false if the group is refused again.
  const auto apply = [&](const Offers& group, std::optional<size_t> options) {
    const auto [outcome, bad] = Try(group);
    if (!outcome.has_value()) return true;
    if (outcome->ok()) {
      const std::vector<Change>& more = (*outcome)->changed;
      changes.insert(changes.end(), more.begin(), more.end());
    } else if (options.has_value()) {
      Keep(group, outcome->status(), bad, *options);
    }
    return outcome->ok() || (options.has_value() && bad != nullptr);
  };
  for (bool progress = true; progress;) {
    size_t options = 0;
    const std::vector<Offers> groups = GroupsToRetry(options);
    Offers all;
    for (const Offers& group : groups) {
      for (const Offer& offer : group) all.push_back(offer);
    }
    progress = groups.size() > 1 && apply(all, std::nullopt);
    if (progress) continue;
    for (const Offers& group : groups) progress |= apply(group, options);
  }
  return changes;
}

bool IsAnyRefused(const Offers& offers) {
  const MutexLock lock(registry_mutex);
  for (const Offer& offer : offers) {
    if (FindRefused(offer) != nullptr) return true;
  }
  return false;
}

ABSL_ATTRIBUTE_COLD void SortByName(std::vector<Change>& changes) {
  std::sort(changes.begin(), changes.end(),
            [](const Change& a, const Change& b) { return a.name < b.name; });
}

}  // namespace

absl::Status Commit(absl::FunctionRef<void(Proposal&)> propose,
                    CommitMode mode) {
  while (true) {
    Proposal proposal;
    propose(proposal);
    std::optional<absl::Status> status = proposal.TryCommit(mode);
    if (!status.has_value()) continue;
    if (status->ok() && mode == CommitMode::kChange) RetryRefused();
    return *std::move(status);
  }
}

void RestoreEach(absl::Span<Entry* const> entries, const Proposal::Step& edit) {
  // A commit is refused only inside the user's code, where nothing has changed.
  Commit(
      [&](Proposal& proposal) {
        for (Entry* entry : entries) proposal.Edit(*entry, edit);
      },
      CommitMode::kRestore)
      .IgnoreError();
}

absl::StatusOr<Outcome> Preview(absl::FunctionRef<void(Proposal&)> propose) {
  Proposal proposal;
  propose(proposal);
  // Only the update of a source can be outdated.
  absl::Status status = *proposal.TryCommit(CommitMode::kPreview);
  if (!status.ok()) return status;
  return OutcomeOf(proposal);
}

void RetryRefused() {
  if (AnySourceIsRefused()) Retry();
}

std::optional<absl::StatusOr<Outcome>> CommitOffers(const Offers& offers,
                                                    OfferMode mode) {
  if (mode == OfferMode::kPreview)
    return Try(offers, CommitMode::kPreviewUpdate).outcome;
  if (absl::Status status = UserCodeScope::CheckMayWrite(); !status.ok())
    return status;
  std::optional<absl::StatusOr<Outcome>> outcome = Try(offers).outcome;
  if (!outcome.has_value()) return outcome;
  if (outcome->ok() && AnySourceIsRefused()) {
    Outcome& done = **outcome;
    for (Change& change : Retry()) done.changed.push_back(std::move(change));
    SortByName(done.changed);
    done.needs_restart = NamesHeldBack();
  }
  if (outcome->ok() || mode == OfferMode::kOnce) return outcome;

  if (!Keep(offers, outcome->status())) return std::nullopt;
  const bool was_kept = IsAnyRefused(offers);
  std::vector<Change> changes = Retry();
  if (!was_kept || IsAnyRefused(offers)) return outcome;
  // The content was valid together with another source's.
  SortByName(changes);
  return Outcome{std::move(changes), NamesHeldBack(), {}};
}

std::vector<Change> ChangesOf(const Committed& commit) {
  std::vector<Change> changes;
  for (const auto& [entry, before, after] : commit.transitions) {
    if (SameValueAndError(*before, *after)) continue;
    changes.push_back({std::string(entry->name), ShownText(*before),
                       ShownText(*after), after->origin.ToString(),
                       commit.actor});
  }
  SortByName(changes);
  return changes;
}

ABSL_ATTRIBUTE_COLD std::vector<Change> ChangesHeldBack() {
  Transitions restart;
  {
    const MutexLock lock(registry_mutex);
    for (Entry* entry : HeldBackLocked()) {
      const State& state = entry->state();
      restart.push_back({entry, state.winner, state.after_restart});
    }
  }
  std::vector<Change> changes;
  for (const Transition& one : restart) {
    const OriginDetails* details = one.after->origin.details.get();
    for (Change& change : ChangesOf({{one}, details ? details->actor : ""}))
      changes.push_back(std::move(change));
  }
  SortByName(changes);
  return changes;
}

KNOBS_INTERNAL_END
