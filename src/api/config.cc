#include "knobs/config.h"

#include "base/containers.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "core/adoption.h"
#include "core/commit.h"
#include "core/fingerprint.h"
#include "core/lookup.h"
#include "core/providers.h"
#include "core/registration.h"
#include "core/rules.h"
#include "core/secrets.h"
#include "core/start_up.h"
#include "core/winners.h"
#include "value/dynamic.h"
#include "value/format.h"
#include "value/json.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

using internal::Access;
using internal::CallSite;
using internal::CommitMode;
using internal::Entry;
using internal::Input;
using internal::Proposal;

// A call by name may come with a type from another file's anonymous namespace,
// which shares only its name with the option's type.
static absl::Status CheckNotANamesake(const Entry& entry,
                                      const internal::ItemType& type) {
  if (!IsInAnonymousNamespace(type) || !SameType(type, *entry.type.item)) {
    return absl::OkStatus();
  }
  {
    const internal::MutexLock lock(internal::registry_mutex);
    if (entry.published.HandleOf(type) != nullptr) return absl::OkStatus();
  }
  return internal::InvalidArgument(
      internal::Cat(entry.name, ": its type is not this ", TypeName(type),
                    ", but the one in the anonymous namespace at ",
                    ToString(entry.handle.site)));
}

static const internal::ItemType* FirstItemType(const internal::Value& value) {
  for (internal::ItemReader items(value); const auto* item = items.Next();) {
    if (const internal::ItemType* type = FirstItemType(*item)) return type;
  }
  return value.type;
}

absl::StatusOr<Dynamic> Dynamic::FromJson(std::string_view json) {
  const absl::StatusOr<std::string_view> text = internal::AsBytes(json);
  if (!text.ok()) return text.status();
  const absl::StatusOr<internal::Value> read = internal::ReadJson(*text);
  if (!read.ok()) return read.status();
  const internal::Domain domain = {&internal::kType<Dynamic>};
  internal::Faults faults;
  const absl::StatusOr<internal::Value> valid = internal::Validate(
      domain, Input::Of(*read), internal::UserCheck::kRun, &faults);
  if (valid.ok()) return ToDynamic(domain, *valid);
  return internal::ErrorAt(static_cast<size_t>(faults.front().line),
                           internal::ToStd(valid.status().message()));
}

Config& Config::Global() {
  static Config config;
  return config;
}

absl::StatusOr<AnyOption> Config::Find(std::string_view name) const {
  const absl::StatusOr<Entry*> entry = internal::UseEntry(name);
  if (!entry.ok()) return entry.status();
  return Access::Make<AnyOption>(*entry);
}

absl::StatusOr<Entry*> Config::FindReadable(std::string_view name,
                                            const internal::Type* type) {
  const absl::StatusOr<Entry*> found = internal::UseEntry(name);
  if (!found.ok()) return found.status();
  Entry& entry = **found;
  if (type != nullptr && type != &entry.type && !SameType(entry.type, *type)) {
    return internal::InvalidArgument(internal::Cat(entry.name, ": its type is ",
                                                   TypeName(entry.type),
                                                   ", not ", TypeName(*type)));
  }
  if (type != nullptr && type != &entry.type) {
    absl::Status status = CheckNotANamesake(entry, *type->item);
    if (!status.ok()) return status;
  }
  if (entry.published.ready() && !entry.derived()) return &entry;
  absl::Status error = Peek(entry, internal::Overrides::kUse).error();
  if (!error.ok()) return error;
  return &entry;
}

absl::StatusOr<std::string> Config::ReadText(std::string_view name) const {
  const absl::StatusOr<Entry*> entry = FindReadable(name, nullptr);
  if (!entry.ok()) return entry.status();
  return ToText(
      (*entry)->domain(),
      LayerOf(internal::Read(**entry, internal::Overrides::kUse))->value);
}

absl::Status Config::UpdateFrom(std::string_view name, Input input,
                                CallSite site) {
  Entry* entry = internal::FindEntry(name);
  if (entry != nullptr && input.value != nullptr) {
    const internal::ItemType* type = FirstItemType(*input.value);
    absl::Status status =
        type ? CheckNotANamesake(*entry, *type) : absl::OkStatus();
    if (!status.ok()) return status;
  }
  return internal::Commit([&](Proposal& proposal) {
    proposal.Put(name, input, OriginAt(internal::kFromCode, site));
  });
}

absl::Status Config::SetErasedSpec(std::string_view name,
                                   const internal::Type& type,
                                   internal::Arguments& spec) {
  const absl::StatusOr<Entry*> entry = internal::UseEntry(name);
  return entry.ok() ? SetSpecOfAdopted(**entry, type, spec) : entry.status();
}

absl::Status Config::UpdateFromText(std::string_view name,
                                    std::string_view text, CallSite site) {
  return UpdateFrom(name, Input::Text(text), site);
}

absl::Status Config::Reset(std::string_view name) {
  const absl::StatusOr<Entry*> entry = internal::UseEntry(name);
  return entry.ok() ? ResetValue(**entry) : entry.status();
}

absl::StatusOr<Explanation> Config::Explain(std::string_view name) const {
  const absl::StatusOr<AnyOption> option = Find(name);
  if (!option.ok()) return option.status();
  return option->Explain();
}

absl::StatusOr<uint64_t> Config::ReadFingerprint(std::string_view tag) const {
  return internal::TryFingerprint(tag);
}

std::vector<SourceInfo> Config::Sources() const {
  internal::InitializeAll();  // Each option claims the keys that were skipped.
  std::vector<SourceInfo> sources = internal::DescribeSources();
  for (SourceInfo& source : sources) {
    for (std::string& key : source.ignored) key = internal::WithoutSecret(key);
  }
  return sources;
}

std::vector<Change> Config::NeedsRestart() const {
  return internal::ChangesHeldBack();
}

absl::Status Config::ReloadEnv() {
  return ReloadEnvironment(internal::AllEntries(), CommitMode::kChange);
}

absl::Status Config::SetEnvPolicy(EnvPolicy policy) {
  return internal::ChangeEnvPolicy(std::move(policy));
}

absl::Status Config::Validate() {
  internal::InitializeAll();
  const internal::ParseHooks* parse = internal::parse_hooks.load();
  const absl::Status status = CommitAtStartUp(
      [&](Proposal& proposal) {
        if (parse != nullptr) parse->propose_rest(proposal);
      },
      internal::HiddenByFlag::kError);
  return parse != nullptr ? parse->end(status) : status;
}

// The transaction may outlive the plugin that calls this, so it keeps no
// pointer to the caller's source location or to its copy of the value's type.
void Transaction::Add(Entry* entry, std::string_view name,
                      const internal::Value& value, internal::Caller origin) {
  rep_.assignments.push_back(
      {entry, std::string(name),
       entry != nullptr ? WithOwnTypes({&entry->type}, value) : value,
       OriginOf(internal::kFromCode, origin).Name()});
}

Transaction& Transaction::Set(AnyOption option, const Dynamic& value,
                              internal::Caller origin) & {
  Entry* entry = Access::Rep(option);
  Add(entry, "", FromDynamic(entry->type, value), origin);
  return *this;
}

static void Propose(const Transaction& transaction, Proposal& proposal) {
  const auto& rep = Access::Rep(transaction);
  const auto details = internal::DetailsWithActor(rep.actor);
  proposal.By(rep.actor);
  for (const auto& [entry, name, value, from] : rep.assignments) {
    internal::Origin origin = {internal::kFromCode, from, {}, details};
    if (entry != nullptr) {
      proposal.Put(*entry, Input::Of(value), std::move(origin));
    } else {
      proposal.Put(name, Input::Text(value.text), std::move(origin));
    }
  }
}

absl::Status Config::Commit(const Transaction& transaction) {
  return internal::Commit([&](Proposal& out) { Propose(transaction, out); });
}

absl::StatusOr<Outcome> Config::Preview(const Transaction& transaction) const {
  return internal::Preview([&](Proposal& out) { Propose(transaction, out); });
}

Subscription Config::OnCommit(
    std::function<void(const std::vector<Change>&)> listener) {
  if (!listener) return {};
  return internal::AddListener(
      [listener = std::move(listener)](const internal::Committed& commit) {
        const internal::Scope no_overrides;
        const std::vector<Change> changes = ChangesOf(commit);
        if (!changes.empty()) listener(changes);
        return absl::OkStatus();
      });
}

absl::StatusOr<Subscription> Config::AddRule(
    std::string_view name, std::function<absl::Status(const Values&)> rule) {
  if (!rule) return internal::InvalidArgument("a rule needs a function");
  return internal::AddRule(name, [rule = std::move(rule)](auto proposed) {
    return rule(Access::Make<Values>(std::move(proposed)));
  });
}

Values Config::Snapshot() const {
  auto layers = internal::PeekWinners(internal::AllEntries());
  internal::EraseIf(layers,
                    [](const auto& layer) { return !layer->error.ok(); });
  return Access::Make<Values>(internal::LayerSet::Of(layers));
}

Dynamic Values::Get(AnyOption option) const {
  Entry& entry = *Access::Rep(option);
  const internal::Word* word = FindWordIn(rep_.get(), entry);
  const internal::LayerPtr layer =
      word != nullptr
          ? entry.LayerAt(*word, {})
          : LayerOf(internal::Read(entry, internal::Overrides::kIgnore));
  return ToDynamic(entry.domain(), layer->value);
}

absl::Status Config::DefinePreset(std::string_view name, Preset preset) {
  return internal::AddPreset(name, std::move(preset));
}

absl::Status Config::ApplyPreset(std::string_view name) {
  return internal::Commit(
      [&](Proposal& proposal) { ProposePreset(name, proposal); });
}

absl::StatusOr<Outcome> Config::Provide(const Provided& provided) {
  return CommitProvided(provided, provided.retry ? internal::OfferMode::kRetry
                                                 : internal::OfferMode::kOnce);
}

absl::StatusOr<Outcome> Config::PreviewProvide(const Provided& provided) const {
  return CommitProvided(provided, internal::OfferMode::kPreview);
}

absl::Status Config::SetProviderError(std::string_view name,
                                      absl::Status error) {
  const internal::Origin source = {internal::kFromLiveProvider,
                                   std::string(name)};
  if (SetStoreError(source, std::move(error))) return absl::OkStatus();
  return internal::NotFound("there is no " + source.ToString());
}

KNOBS_INTERNAL_END_PUBLIC
