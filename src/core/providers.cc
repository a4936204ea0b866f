#include "core/providers.h"

#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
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

// One call of Config::Provide.
struct ProviderContent final : Content {
  struct Edit {
    std::optional<std::string> text{};  // A key that is removed has none.
    std::shared_ptr<const OriginDetails> details{};
  };

  ProviderContent(Origin provider, const Provided& provided)
      : source(std::move(provider)),
        action(provided.partial ? SourceUpdate::Action::kAmend
               : provided.values.empty() && !provided.keep_place
                   ? SourceUpdate::Action::kWithdraw
                   : SourceUpdate::Action::kReplace),
        ignore_unknown(provided.ignore_unknown),
        actor(provided.actor) {
    const auto details = DetailsWithActor(actor);
    for (const std::string& key : provided.removed) edits.push_back({key, {}});
    for (const auto& [key, text] : provided.values)
      edits.push_back({key, {text, details}});
    for (size_t i = 0; partial() && i < edits.size(); ++i)
      keys.insert(edits[i].first);
  }

  bool partial() const { return action == SourceUpdate::Action::kAmend; }

  void Propose(Proposal& proposal) const override {
    SourceUpdate& update = proposal.Update(source, action);
    proposal.By(actor);
    KeyLoader loader(source,
                     ignore_unknown ? UnknownKeys::kSkip : UnknownKeys::kRefuse,
                     update.values, proposal.errors());
    const std::string* last_key = nullptr;
    for (const auto& [key, edit] : edits) {
      if (partial()) update.removed.push_back(key);
      if (!edit.text.has_value()) continue;
      loader.MoveTo(edit.details);
      last_key != nullptr && *last_key == key
          ? loader.TakeTextAgain({key}, *edit.text)
          : loader.TakeText({key}, *edit.text);
      last_key = &key;
    }
  }

  ContentPtr Leaves(const ContentPtr& older) const override {
    if (!partial() || older.get() == this) return nullptr;
    const auto& other = static_cast<const ProviderContent&>(*older);
    const auto is_replaced = [&](const auto& edit) {
      return keys.count(edit.first) != 0;
    };
    if (absl::c_none_of(other.edits, is_replaced)) return older;
    const auto rest = std::make_shared<ProviderContent>(other);
    EraseIf(rest->edits, is_replaced);
    for (const std::string& key : keys) rest->keys.erase(key);
    return rest->edits.empty() ? nullptr : rest;
  }

  // Turns a partial call into the whole content that it makes of `whole`.
  void Amend(const ContentPtr& whole) {
    if (const ContentPtr rest = Leaves(whole)) {
      const auto& older = static_cast<const ProviderContent&>(*rest).edits;
      edits.insert(edits.begin(), older.begin(), older.end());
    }
    action = SourceUpdate::Action::kReplace;
  }

  const Origin source;
  SourceUpdate::Action action;
  const bool ignore_unknown;
  const std::string actor;
  std::vector<std::pair<std::string, Edit>> edits;
  std::set<std::string> keys;  // Those of `edits`, if the call is partial.
};

// Returns the offer of a call. Before it come the refused calls that it
// changes, because it may be their repair.
absl::StatusOr<std::vector<Offer>> OffersFor(const Origin& source,
                                             const Provided& provided) {
  const auto content = std::make_shared<ProviderContent>(source, provided);
  const MutexLock lock(registry_mutex);
  const SourceRecord* record = SourceTable::Get().Find(source);
  if (record == nullptr) return std::vector<Offer>{{source, 0, content}};
  std::vector<Offer> offers;
  for (const SourceRecord::Refused& refused : record->refused) {
    const auto& older = static_cast<const ProviderContent&>(*refused.content);
    if (content->partial() && !older.partial()) content->Amend(refused.content);
    const ContentPtr rest = content->Leaves(refused.content);
    if (rest && rest != refused.content)
      offers.push_back({source, record->revision, rest});
  }
  if (content->partial() && record->kind->rank != source.kind.rank) {
    return InvalidArgument(
        Cat(source.ToString(), ": a partial change must keep its rank"));
  }
  offers.push_back({source, record->revision, content});
  return offers;
}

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
  KeyLoader keys(update.source, UnknownKeys::kRefuse, update.values,
                 proposal.errors());
  for (const auto& [key, text] : preset->values) keys.TakeText({key}, text);
}

absl::StatusOr<Outcome> CommitProvided(const Provided& provided,
                                       OfferMode mode) {
  const OriginKind* kind = KindOfProvider(provided.rank);
  if (provided.name.empty()) return InvalidArgument("a provider needs a name");
  if (kind == nullptr)
    return InvalidArgument("a provider's rank is kPreset, kFile or kLive");
  if (!provided.partial && !provided.removed.empty())
    return InvalidArgument(".removed needs .partial");
  const Origin source = {*kind, provided.name};
  while (true) {
    const absl::StatusOr<std::vector<Offer>> offers =
        OffersFor(source, provided);
    if (!offers.ok()) return offers.status();
    if (offers->size() > 1) {
      auto together = CommitOffers(
          *offers, mode == OfferMode::kRetry ? OfferMode::kOnce : mode);
      if (together.has_value() && together->ok()) return *std::move(together);
    }
    auto outcome = CommitOffers({offers->back()}, mode);
    if (outcome.has_value()) return *std::move(outcome);
  }
}

std::vector<SourceInfo> DescribeSources() {
  std::map<std::pair<uint8_t, uint64_t>, SourceInfo> by_rank;
  const MutexLock lock(registry_mutex);
  for (const auto& [key, record] : SourceTable::Get().records()) {
    Errors errors;
    errors.Add(record.store_error);
    for (const auto& refused : record.refused) errors.Add(refused.error);
    const absl::Status bad_value = FindBadValueLocked(key, record);
    errors.Add(bad_value);
    // The path of a secret file that was never read may be the secret itself.
    const bool hides_name =
        key.first == kFromSecretFile.label && !bad_value.ok();
    by_rank[{record.kind->rank, record.place}] = {
        hides_name ? std::string(kSecretText) : key.second,
        record.kind->source,
        record.generation,
        record.changed_at,
        errors.ToStatus(),
        record.skipped.Paths(),
        record.loaded_at};
  }
  std::vector<SourceInfo> sources;
  sources.reserve(by_rank.size());
  for (auto& [rank, source] : by_rank) sources.push_back(std::move(source));
  return sources;
}

KNOBS_INTERNAL_END
