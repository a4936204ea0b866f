#include "registry/definition.h"

#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "knobs/config.h"
#include "knobs/internal/thread_state.h"
#include "platform.h"
#include "registry/environment.h"
#include "registry/hook.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "value/domain.h"
#include "value/faults.h"
#include "value/text.h"
#include "value/type.h"

namespace knobs {
namespace internal {
namespace {

absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason) {
  return About(Cat("cannot define ", QuoteName(name), " at ", ToString(site)),
               reason);
}

std::vector<std::string> VariablesOf(const Entry& entry) {
  const Description& about = entry.about;
  std::vector<std::string> variables;
  if (about.env == "") return variables;
  variables.push_back(about.env.has_value()
                          ? *about.env
                          : absl::AsciiStrToUpper(ToAbsl(entry.name)));
  for (const std::string& alias : about.aliases) {
    variables.push_back(absl::AsciiStrToUpper(alias));
  }
  return variables;
}

// Checks `entry.about`, but for its aliases, and boxes its default.
absl::Status Finish(Entry& entry) {
  Description& about = entry.about;
  if (about.env.has_value() && about.env->find_first_of(std::string_view(
                                   "=\0", 2)) != std::string::npos) {
    return absl::InvalidArgumentError(
        Cat(QuoteName(*about.env), " cannot name a variable"));
  }
  entry.variables = VariablesOf(entry);
  const Value given = std::move(about.default_value);
  absl::Status status = FinishDomain(about.domain, given);
  if (!status.ok()) return status;

  const Input input = Input::Of(given);
  const Hook hook;
  absl::StatusOr<Value> value = input.Accept(about.domain);
  if (!value.ok()) {
    return Refuse(entry, input, entry.DefaultOrigin(), value.status());
  }
  entry.default_box =
      std::make_shared<const Box>(*entry.type, *std::move(value));
  return absl::OkStatus();
}

void Enter(Entry& entry, std::string_view name) {
  Registry& registry = GetRegistry();
  Name& interned = registry.names.Intern(name);
  entry.name = interned.text;
  entry.id = registry.entries.size();
  registry.entries.push_back(&entry);
  interned.entry.store(&entry, std::memory_order_release);
  ++marked_version;
}

void EnterAliases(Entry& entry) {
  for (const std::string& alias : entry.about.aliases) {
    Name& name = GetRegistry().names.Intern(alias);
    name.alias_warned = false;
    name.entry.store(&entry, std::memory_order_release);
  }
}

void AttachHandle(const Handle& handle, Entry& entry) {
  handle.next = std::exchange(entry.handles, &handle);
  handle.attached.store(&entry, std::memory_order_release);
  entry.Publish();
}

// The entry of a KNOBS_OPTION, made if this is the first sight of it.
Entry& EntryFor(const Definition& definition, const Type& type) {
  std::string types;
  if (const Name* name = GetRegistry().names.Find(definition.name)) {
    Entry& entry = *name->entry;
    const char* arguments = entry.definition.arguments;
    if (arguments != nullptr && entry.name == definition.name &&
        std::strcmp(arguments, definition.arguments) == 0 &&
        SameType(*entry.type, type)) {
      return entry;
    }
    if (!SameType(*entry.type, type)) {
      types = Cat(", as ", TypeName(*entry.type), " and not ", TypeName(type));
    }
  }
  const absl::Status status = CheckName(definition.name, type);
  if (!status.ok()) {
    Fatal(Cat(CannotDefine(definition.name, definition.site, status).message(),
              types));
  }
  auto* entry = new Entry;
  entry->type = &type;
  entry->definition = definition;
  Enter(*entry, definition.name);
  return *entry;
}

absl::Status AdmitFlags(const FlagBridge& bridge, const Entry& entry) {
  absl::Status status = bridge.admit(entry.name, *entry.type);
  for (const std::string& alias : entry.about.aliases) {
    status.Update(bridge.admit(alias, *entry.type));
  }
  return status;
}

void AddFlagsOrDie() {
  const FlagBridge* bridge = GetRegistry().bridge.load();
  if (bridge == nullptr) return;
  const absl::Status status = bridge->add_new_options();
  if (!status.ok()) Fatal(ToStd(status.message()));
}

absl::Status TryAdopt(std::unique_ptr<Entry> entry, const Handle& handle) {
  absl::Status status = Hook::AllowWrite();
  if (!status.ok()) return status;
  {
    const Scope no_overrides;
    status = Finish(*entry);
    if (status.ok()) status = CheckDefault(*entry).fault;
  }
  if (const FlagBridge* bridge = GetRegistry().bridge.load()) {
    status.Update(AdmitFlags(*bridge, *entry));
  }

  const RegistryLock lock;
  DescribeAll();  // To know every alias.
  absl::Status names = CheckName(entry->name, *entry->type);
  names.Update(CheckAliases(*entry));
  names.Update(status);
  if (!names.ok()) return names;

  Entry& kept = *entry.release();
  kept.phase = Entry::Phase::kDescribed;
  Enter(kept, kept.name);
  EnterAliases(kept);
  AttachHandle(handle, kept);
  return names;
}

}  // namespace

void Description::SetBasics(const Type& type, Value value,
                            std::string_view help_text) {
  domain.type = &type;
  default_value = std::move(value);
  help = help_text;
}

void Description::SetTexts(const std::optional<std::string>& variable,
                           const std::vector<std::string>& old_names,
                           const std::string& notice) {
  env = variable;
  aliases = old_names;
  deprecated = notice;
}

Entry& Handle::Attach() const {
  KeepMapped(this);
  const RegistryLock lock;
  if (attached.load() == nullptr)
    AttachHandle(*this, EntryFor(definition, *type));
  return *attached.load();
}

bool Register(const Handle& handle, const Type& type, const char* arguments,
              const char* file, int line) {
  const Entry& entry = handle.entry();
  const Name* name = GetRegistry().names.Find(entry.name);
  if (name == nullptr || name->entry != &entry) {
    Fatal(Cat(entry.name, " at ", file, ":", line,
              " belongs to another static copy of knobs; link a shared knobs"));
  }
  if (entry.definition.arguments != arguments || handle.type != &type) {
    const RegistryLock lock;
    EntryFor({handle.definition.name, arguments, {file, line}}, type);
  }
  AddFlagsOrDie();
  return true;
}

void DescribeNow(Entry& entry) {
  const RegistryLock lock;
  if (entry.phase == Entry::Phase::kDescribed) return;
  absl::Status status =
      absl::InvalidArgumentError("its default or spec reads the option itself");
  if (entry.phase == Entry::Phase::kRegistered) {
    entry.phase = Entry::Phase::kDescribing;
    absl::Cleanup if_thrown = [&] {
      entry.about = {};
      entry.default_box = nullptr;
      entry.phase = Entry::Phase::kRegistered;
    };
    const Scope no_overrides;
    const Hook hook(Hook::Reads::kCount);
    entry.definition.describe(entry.about);
    status = Finish(entry);
    status.Update(CheckAliases(entry));
    std::move(if_thrown).Cancel();
  }
  if (!status.ok()) {
    Fatal(ToStd(
        CannotDefine(entry.name, entry.definition.site, status).message()));
  }
  entry.phase.store(Entry::Phase::kDescribed, std::memory_order_release);
  EnterAliases(entry);
}

void DescribeAll() {
  Registry& registry = GetRegistry();
  for (size_t id = registry.described; id < registry.entries.size(); ++id) {
    Entry& entry = *registry.entries[id];
    if (entry.phase == Entry::Phase::kRegistered) DescribeNow(entry);
    if (entry.phase == Entry::Phase::kDescribed && id == registry.described) {
      ++registry.described;
    }
  }
}

void Retire(Entry& entry) {
  NameTable& names = GetRegistry().names;
  entry.retired = true;
  names.Intern(entry.name).entry = nullptr;
  for (const std::string& alias : entry.about.aliases) {
    names.Intern(alias).entry = nullptr;
  }
  ++marked_version;
}

}  // namespace internal

absl::Status Config::Adopt(std::string_view name,
                           internal::Description description,
                           const internal::Handle& handle) {
  const internal::CallSite site = handle.definition.site;
  internal::KeepMapped(site.file);  // The caller's library, with its check.
  auto entry = std::make_unique<internal::Entry>();
  entry->name = name;
  entry->type = handle.type;
  entry->definition = handle.definition;
  entry->about = std::move(description);
  absl::Status status = internal::TryAdopt(std::move(entry), handle);
  if (!status.ok()) return internal::CannotDefine(name, site, status);
  internal::AddFlagsOrDie();
  return status;
}

}  // namespace knobs
