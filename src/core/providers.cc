#include "core/providers.h"

#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "core/commit.h"
#include "core/source_table.h"
#include "core/validation.h"

KNOBS_INTERNAL_BEGIN
namespace {

Presets& PresetsLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const presets = new Presets;
  return *presets;
}

absl::StatusOr<Preset> FindPreset(std::string_view name) {
  const MutexLock lock(registry_mutex);
  const Presets& presets = PresetsLocked();
  const auto found = presets.find(name);
  if (found != presets.end()) return found->second;
  std::string known;
  for (const auto& [other, preset] : presets) {
    known += Cat(known.empty() ? "the presets are " : ", ", Printable(other));
  }
  return NotFound(Cat("unknown preset ", QuoteName(name), "; ",
                      known.empty() ? "none is defined" : known));
}

const OriginKind* KindOfProvider(Rank rank) {
  for (const OriginKind* kind :
       {&kFromProviderAsPreset, &kFromProviderAsFile, &kFromLiveProvider}) {
    if (kind->source == rank) return kind;
  }
  return nullptr;
}

class ProviderContent final : public Content {
 public:
  // A partial call adds to the content that was refused, if there is any.
  ProviderContent(Origin source, const Provided& provided,
                  const ProviderContent* refused)
      : source_(std::move(source)),
        partial_(provided.partial && (!refused || refused->partial_)),
        withdraws_(!provided.partial && provided.values.empty()),
        ignore_unknown_(provided.ignore_unknown),
        actor_(provided.actor) {
    if (provided.partial && refused != nullptr) {
      std::set<std::string_view> newer(provided.removed.begin(),
                                       provided.removed.end());
      for (const auto& [key, text] : provided.values) newer.insert(key);
      for (const Edit& edit : refused->edits_) {
        if (newer.count(edit.key) == 0) edits_.push_back(edit);
      }
    }
    const auto details = DetailsWithActor(actor_);
    for (const std::string& key : provided.removed) edits_.push_back({key});
    for (const auto& [key, text] : provided.values)
      edits_.push_back({key, text, details});
  }

  void Propose(Proposal& proposal) const override {
    using Action = SourceUpdate::Action;
    SourceUpdate& update =
        proposal.Update(source_, partial_     ? Action::kAmend
                                 : withdraws_ ? Action::kWithdraw
                                              : Action::kReplace);
    proposal.By(actor_);
    KeyLoader keys(source_, ignore_unknown_, update.values, proposal.errors());
    for (const auto& [key, text, details] : edits_) {
      if (partial_) update.removed.push_back(key);
      if (!text.has_value()) continue;
      keys.MoveTo(details);
      keys.TakeText({key}, *text);
    }
  }

 private:
  struct Edit {
    std::string key;
    std::optional<std::string> text{};  // A key that is removed has none.
    std::shared_ptr<const OriginDetails> details{};
  };

  const Origin source_;
  const bool partial_;
  const bool withdraws_;
  const bool ignore_unknown_;
  const std::string actor_;
  std::vector<Edit> edits_;
};

}  // namespace

Presets DefinedPresets() {
  const MutexLock lock(registry_mutex);
  return PresetsLocked();
}

void RestorePresets(Presets saved) {
  const MutexLock lock(registry_mutex);
  PresetsLocked().swap(saved);
}

absl::Status AddPreset(std::string_view name, Preset preset) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  if (!status.ok()) return status;
  if (name.empty()) return InvalidArgument("a preset needs a name");
  const MutexLock lock(registry_mutex);
  if (PresetsLocked().emplace(name, std::move(preset)).second) return status;
  return AlreadyExists(Cat("preset ", QuoteName(name), " is already defined"));
}

void ProposePreset(std::string_view name, Proposal& proposal) {
  const absl::StatusOr<Preset> preset = FindPreset(name);
  if (!preset.ok()) return proposal.Fail(preset.status());
  SourceUpdate& update = proposal.Update({kFromPreset, std::string(name)},
                                         SourceUpdate::Action::kReplace);
  update.keeps_place = false;
  KeyLoader keys(update.source, /*ignore_unknown=*/false, update.values,
                 proposal.errors());
  for (const auto& [key, text] : preset->values) keys.TakeText({key}, text);
}

absl::StatusOr<Outcome> CommitProvided(const Provided& provided) {
  const OriginKind* kind = KindOfProvider(provided.rank);
  if (provided.name.empty()) return InvalidArgument("a provider needs a name");
  if (kind == nullptr)
    return InvalidArgument("a provider's rank is kPreset, kFile or kLive");
  if (!provided.partial && !provided.removed.empty())
    return InvalidArgument(".removed needs .partial");
  const Origin source = {*kind, provided.name};
  while (true) {
    uint64_t revision = 0;
    ContentPtr refused;
    {
      const MutexLock lock(registry_mutex);
      if (const SourceRecord* record = SourceTable::Get().Find(source)) {
        revision = record->revision;
        if (record->refused) refused = record->refused->content;
      }
    }
    const auto content = std::make_shared<ProviderContent>(
        source, provided, static_cast<const ProviderContent*>(refused.get()));
    auto outcome =
        CommitOffers({{source, revision, content}},
                     provided.retry ? IfRefused::kRetry : IfRefused::kDrop);
    if (outcome.has_value()) return *std::move(outcome);
  }
}

absl::Status SetStoreError(std::string_view provider, absl::Status error) {
  const Origin source = {kFromLiveProvider, std::string(provider)};
  const MutexLock lock(registry_mutex);
  SourceRecord* record = SourceTable::Get().Find(source);
  if (record == nullptr)
    return NotFound(Cat("there is no ", source.ToString()));
  record->store_error = std::move(error);
  return absl::OkStatus();
}

std::vector<SourceInfo> DescribeSources() {
  std::map<std::pair<uint8_t, uint64_t>, SourceInfo> by_rank;
  const MutexLock lock(registry_mutex);
  for (const auto& [key, record] : SourceTable::Get().records()) {
    absl::Status error = record.store_error;
    if (record.refused) error.Update(record.refused->error);
    error.Update(FindBadValueLocked(key, record));
    by_rank[{record.kind->rank, record.place}] = {
        key.second,        record.kind->source, record.generation,
        record.changed_at, std::move(error),    record.skipped.Paths()};
  }
  std::vector<SourceInfo> sources;
  sources.reserve(by_rank.size());
  for (auto& [rank, source] : by_rank) sources.push_back(std::move(source));
  return sources;
}

KNOBS_INTERNAL_END
