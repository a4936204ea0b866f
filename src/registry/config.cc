// Config's reads and writes. Definitions, presets and explanations each have a
// file of their own.

#include "knobs/config.h"

#include <memory>
#include <utility>
#include <vector>

#include "knobs/internal/held.h"
#include "knobs/internal/thread_state.h"
#include "platform.h"
#include "registry/environment.h"
#include "registry/hook.h"
#include "registry/proposal.h"
#include "registry/registry.h"
#include "registry/resolve.h"
#include "registry/subscriber.h"
#include "thread/storage.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs {

using internal::Access;
using internal::CallSite;
using internal::Cat;
using internal::Entry;
using internal::Input;
using internal::Proposal;

namespace {

internal::Origin CodeAt(CallSite site) {
  return {Source::kCode, internal::ToString(site)};
}

absl::Status UpdateFrom(std::string_view name, Input input, CallSite site) {
  Proposal proposal;
  proposal.Give(name, input, CodeAt(site));
  return proposal.Commit();
}

}  // namespace

Config& Config::Global() {
  static constinit Config config;
  return config;
}

absl::StatusOr<internal::Entry*> Config::Open(std::string_view name,
                                              const internal::Type& type) {
  const absl::StatusOr<Entry*> found = internal::FindEntry(name);
  if (!found.ok()) return found.status();
  Entry& entry = **found;
  if (entry.type != &type && !internal::SameType(*entry.type, type)) {
    return absl::InvalidArgumentError(Cat(entry.name, ": its type is ",
                                          internal::TypeName(*entry.type),
                                          ", not ", internal::TypeName(type)));
  }
  absl::Status status = internal::CheckReadable(entry);
  if (!status.ok()) return status;
  return &entry;
}

absl::StatusOr<std::string> Config::ReadText(std::string_view name) const {
  const absl::StatusOr<Entry*> found = internal::FindEntry(name);
  if (!found.ok()) return found.status();
  Entry& entry = **found;
  absl::Status status = internal::CheckReadable(entry);
  if (!status.ok()) return status;
  return internal::ToText(entry.domain(), internal::ReadBox(entry)->value);
}

absl::Status Config::UpdateValue(std::string_view name,
                                 const internal::Value& value, CallSite site) {
  return UpdateFrom(name, Input::Of(value), site);
}

absl::Status Config::UpdateFromText(std::string_view name,
                                    std::string_view text, CallSite site) {
  return UpdateFrom(name, Input::Text(text), site);
}

absl::Status Config::Reset(std::string_view name) {
  const absl::StatusOr<Entry*> entry = internal::FindEntry(name);
  return entry.ok() ? internal::ResetValue(**entry) : entry.status();
}

absl::Status Config::ReloadEnv() {
  Proposal proposal;
  for (Entry* entry : internal::AllEntries()) proposal.ReloadEnv(*entry);
  return proposal.Commit();
}

absl::Status Config::Validate() {
  internal::WarnOfMisspeltVariables();
  absl::Status status = Proposal().Commit(internal::kAtStartUp);
  const internal::FlagBridge* bridge = internal::GetRegistry().bridge.load();
  if (status.ok() && bridge != nullptr) return bridge->print_requested();
  return status;
}

void Transaction::Add(Change change) {
  // It may outlive the caller's plugin.
  internal::KeepMapped(change.site.file);
  rep_.push_back(std::move(change));
}

absl::Status Config::Commit(const Transaction& transaction) {
  Proposal proposal;
  for (const auto& [entry, name, value, site] : Access::Rep(transaction)) {
    if (entry != nullptr) {
      proposal.Give(*entry, Input::Of(value), CodeAt(site));
    } else {
      proposal.Give(name, Input::Text(value.text), CodeAt(site));
    }
  }
  return proposal.Commit();
}

absl::StatusOr<Subscription> Config::AddRule(
    std::string_view name, std::function<absl::Status(const Values&)> rule) {
  absl::Status status = internal::Hook::AllowWrite();
  if (!status.ok()) return status;
  if (!rule) return absl::InvalidArgumentError("a rule needs a function");
  const auto added = std::make_shared<internal::Rule>(name, std::move(rule));
  const internal::RegistryLock lock;
  status = internal::RunRule(*added, {});
  if (!status.ok()) return status;
  internal::GetRegistry().rules.push_back(added);
  return Access::Make<Subscription>(added);
}

Values Config::Snapshot() const {
  std::vector<internal::Held> values;
  {
    const internal::RegistryLock lock;
    for (Entry* entry : internal::AllEntries()) {
      internal::Load(*entry);
      if (const auto* overlay = internal::FindOverride(entry->slot)) {
        values.push_back(entry->Hold(entry->BoxOf(overlay->word)));
      } else if (entry->state.Fault().ok()) {
        values.push_back(entry->Hold(entry->ValueIn(entry->state)));
      }
    }
  }
  return Access::Make<Values>(
      std::make_shared<const internal::HeldSet>(std::move(values)));
}

}  // namespace knobs
