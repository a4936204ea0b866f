#include "knobs/internal/registration.h"

#include <utility>

#include "base/errors.h"
#include "base/loader.h"
#include "base/platform.h"
#include "registry/completion.h"
#include "registry/evaluation.h"
#include "registry/fork.h"
#include "registry/macro_text.h"
#include "registry/naming.h"
#include "registry/proposal.h"
#include "registry/registry.h"
#include "registry/user_code.h"
#include "registry/validation.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Classes from two anonymous namespaces may share a name and nothing else. They
// are taken to be alike only if the option is written in one header.
bool MayBeAnotherClass(const Entry& entry, const Type& type, CallSite site) {
  const auto file_name = [](std::string_view path) {
    return path.substr(path.rfind('/') + 1);
  };
  return type.item != entry.type.item && type.item->kind == Kind::kCustom &&
         IsInAnonymousNamespace(*type.item) &&
         (site.line != entry.handle.site.line ||
          file_name(site.file) != file_name(entry.handle.site.file));
}

// Returns an error unless a KNOBS_OPTION written this way is `entry` again.
absl::Status CheckSameOption(const Entry& entry, std::string_view name,
                             const Type& type, std::string_view arguments,
                             CallSite site) {
  const bool same_type = SameType(entry.type, type);
  if (same_type && !entry.made_at_run_time() && entry.name == name &&
      SameArguments(entry.handle.arguments, arguments) &&
      !MayBeAnotherClass(entry, type, site)) {
    return absl::OkStatus();
  }
  if (entry.name != name && GetRegistry().names.Find(name) != &entry) {
    return AlreadyExists(Cat("its C++ variable is the option ", entry.name,
                             " at ", ToString(entry.handle.site)));
  }
  return AlreadyExists(Cat(
      name, " is defined at ", ToString(entry.handle.site), " too",
      same_type
          ? ""
          : Cat(", as ", TypeName(entry.type), " and not ", TypeName(type))));
}

absl::Status TryAttach(const Handle& handle) {
  const MutexLock lock(registry_mutex);
  if (handle.entry.load() != nullptr) return absl::OkStatus();
  const std::string_view name = handle.name;
  Entry* entry = GetRegistry().names.Find(name);
  absl::Status status = entry == nullptr
                            ? CheckNameLocked(name, *handle.type)
                            : CheckSameOption(*entry, name, *handle.type,
                                              handle.arguments, handle.site);
  if (status.ok())
    AddHandleLocked(entry ? *entry : *new Entry(name, handle), handle);
  return status;
}

absl::Status TryRegister(std::unique_ptr<Entry> entry, Definition&& given,
                         const Value& default_value) {
  absl::Status invalid = UserCodeScope::CheckMayWrite();
  if (!invalid.ok()) return invalid;
  const Scope no_overrides;
  auto owned = std::make_unique<Definition>(std::move(given));
  const Definition& definition = *owned;
  invalid = CompleteDefinition(*entry, *owned, default_value);
  entry->SetDefinition(std::move(owned));
  if (invalid.ok()) invalid = RunCheck(*definition.default_layer);
  const FlagHooks* flags = GetRegistry().flag_hooks.load();
  if (flags != nullptr) invalid.Update(flags->check_names(definition));
  EvaluateOptionsWithAliases();

  const MutexLock lock(registry_mutex);
  absl::Status status = CheckNameLocked(entry->name, entry->type);
  status.Update(CheckAliasesLocked(definition));
  status.Update(invalid);
  const Handle& handle = entry->handle;
  if (!status.ok()) return status;
  AddHandleLocked(*entry.release(), handle);
  return status;
}

// This is here because every program with an option links this file.
[[gnu::constructor(101)]] void PrepareForFork() { InstallForkHandlers(); }

void AddFlagsOrDie() {
  const FlagHooks* flags = GetRegistry().flag_hooks.load();
  if (flags != nullptr) DieUnlessOk(flags->add_new_options());
}

}  // namespace

Entry& Attach(const Handle& handle) {
  DieUnlessOk(CannotDefine(handle.name, handle.site, TryAttach(handle)));
  return *handle.entry.load();
}

bool Register(const Handle& handle, const char* name, const Type& type,
              const char* arguments, const char* file, int line) {
  // This runs on the thread that is loading the library. Attach may not.
  KeepLoaded(&handle);
  const Entry& entry = EntryOf(handle);
  if (GetRegistry().names.Find(entry.name) != &entry) {
    Fatal(Cat(entry.name, " at ", file, ":", line,
              " belongs to another static copy of knobs; link a shared knobs"));
  }
  DieUnlessOk(CannotDefine(
      name, {file, line},
      CheckSameOption(entry, name, type, arguments, {file, line})));
  AddFlagsOrDie();
  return true;
}

absl::Status RegisterAtRunTime(const Handle& handle, std::string_view name,
                               Definition definition,
                               const Value& default_value) {
  KeepLoaded(handle.site.file);  // The caller's library has the check's code.
  const absl::Status status = TryRegister(std::make_unique<Entry>(name, handle),
                                          std::move(definition), default_value);
  if (status.ok()) AddFlagsOrDie();
  return CannotDefine(name, handle.site, status);
}

KNOBS_INTERNAL_END
