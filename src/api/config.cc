#include "knobs/config.h"

#include "access/winner.h"
#include "base/containers.h"
#include "base/errors.h"
#include "registry/lookup.h"
#include "registry/registry.h"
#include "registry/rules.h"
#include "sources/environment.h"
#include "sources/outcomes.h"
#include "sources/presets.h"
#include "sources/providers.h"
#include "sources/start_up.h"
#include "sources/values.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

using internal::Access;
using internal::CallSite;
using internal::CodeAt;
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
    if (entry.published.HasHandleOf(type)) return absl::OkStatus();
  }
  return internal::InvalidArgument(
      internal::Cat(entry.name, ": its type is not this ", TypeName(type),
                    ", but the one in the anonymous namespace at ",
                    ToString(entry.handle.site)));
}

Config& Config::Global() {
  static Config config;
  return config;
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
  if (entry.published.ready()) return &entry;
  absl::Status error = PeekWinner(entry)->error;
  if (!error.ok()) return error;
  return &entry;
}

absl::StatusOr<std::string> Config::ReadText(std::string_view name) const {
  const absl::StatusOr<Entry*> entry = FindReadable(name, nullptr);
  if (!entry.ok()) return entry.status();
  return ToText((*entry)->domain(), ReadLayer(**entry)->value);
}

absl::Status Config::UpdateFrom(std::string_view name, Input input,
                                CallSite site) {
  Proposal proposal;
  Entry* entry = internal::FindEntry(name);
  if (entry != nullptr && input.value != nullptr) {
    internal::ItemReader items(*input.value);
    const internal::Value* item = items.Next();
    const internal::ItemType* type = (item ? item : input.value)->type;
    if (type != nullptr) proposal.Fail(CheckNotANamesake(*entry, *type));
    if (!proposal.errors().empty()) return proposal.errors().ToStatus();
  }
  ProposeValue(name, input, CodeAt(site), proposal);
  return proposal.Commit();
}

absl::Status Config::UpdateFromText(std::string_view name,
                                    std::string_view text, CallSite site) {
  return UpdateFrom(name, Input::Text(text), site);
}

absl::Status Config::Reset(std::string_view name) {
  const absl::StatusOr<Entry*> entry = internal::UseEntry(name);
  return entry.ok() ? ResetValue(**entry) : entry.status();
}

std::vector<OptionInfo> Config::List() const {
  std::vector<OptionInfo> list;
  for (Entry* entry : internal::EntriesByName()) list.push_back(InfoOf(*entry));
  return list;
}

absl::StatusOr<Explanation> Config::Explain(std::string_view name) const {
  const absl::StatusOr<Entry*> entry = internal::UseEntry(name);
  if (!entry.ok()) return entry.status();
  return internal::Explain(**entry);
}

absl::Status Config::ReloadEnv() {
  return ReloadEnvironment(internal::AllEntries(),
                           internal::Reload::kWhileRunning);
}

absl::Status Config::SetEnvPolicy(EnvPolicy policy) {
  return internal::ChangeEnvPolicy(std::move(policy));
}

absl::Status Config::Validate() {
  Proposal proposal;
  absl::Status status =
      CommitAtStartUp(proposal, internal::HiddenByFlag::kError);
  const internal::FlagHooks* flags = internal::GetRegistry().flag_hooks.load();
  if (flags != nullptr) status.Update(flags->end_parse(status.ok()));
  return status;
}

static void ProposeTransaction(const Transaction& transaction,
                               Proposal& proposal) {
  const auto& [assignments, actor] = Access::Rep(transaction);
  proposal.By(actor);
  const auto details = internal::DetailsWithActor(actor);
  for (const auto& [entry, name, value, site] : assignments) {
    internal::Origin origin = {internal::kFromCode, site, {}, details};
    if (entry != nullptr) {
      ProposeValue(*entry, Input::Of(value), std::move(origin), proposal);
    } else {
      ProposeValue(name, Input::Text(value.text), std::move(origin), proposal);
    }
  }
}

absl::Status Config::Commit(const Transaction& transaction) {
  Proposal proposal;
  ProposeTransaction(transaction, proposal);
  return proposal.Commit();
}

absl::StatusOr<Outcome> Config::Preview(const Transaction& transaction) const {
  Proposal proposal;
  ProposeTransaction(transaction, proposal);
  const absl::StatusOr<internal::Committed> commit = proposal.Preview();
  if (!commit.ok()) return commit.status();
  return OutcomeOf(*commit);
}

Subscription Config::OnCommit(
    std::function<void(const std::vector<Change>&)> listener) {
  if (!listener) return {};
  return internal::AddListener(
      [listener = std::move(listener)](const internal::Committed& commit) {
        const internal::Scope no_overrides;
        const std::vector<Change> changes = OutcomeOf(commit).changed;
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

absl::Status Config::DefinePreset(std::string_view name, Preset preset) {
  return internal::AddPreset(name, std::move(preset));
}

absl::Status Config::ApplyPreset(std::string_view name) {
  Proposal proposal;
  ProposePreset(name, proposal);
  return proposal.Commit();
}

absl::StatusOr<Outcome> Config::Provide(const Provided& provided) {
  return internal::CommitProvided(provided);
}

KNOBS_INTERNAL_END_PUBLIC
