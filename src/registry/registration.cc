#include "knobs/internal/registration.h"

#include <utility>

#include "base/platform.h"
#include "registry/evaluation.h"
#include "registry/naming.h"
#include "registry/proposal.h"
#include "registry/registry.h"
#include "registry/user_code.h"

KNOBS_INTERNAL_BEGIN
namespace {

void AddLocked(Entry& entry, const Handle& handle)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  if (&handle == &entry.handle) {  // The entry is new.
    GetRegistry().entries.push_back(&entry);
    AssignNamesLocked(entry, &entry);
    ++fingerprint_version;
  }
  // Register and PushWord take no lock. The first needs the names to be
  // assigned before this store, and the second needs this store before
  // `guard_slot`'s.
  handle.entry.store(&entry, std::memory_order_release);
  entry.published.AddHandle(handle);
}

// Returns a macro's arguments without a last comma, and without blanks except
// in string literals. Neither makes two definitions differ.
std::string Compact(std::string_view arguments) {
  std::string out;
  bool quoted = false;
  bool escaped = false;
  for (const char c : arguments) {
    if (c == '"' && !escaped) quoted = !quoted;
    escaped = c == '\\' && !escaped;
    if (quoted || c != ' ') out += c;
  }
  return out.substr(0, out.find_last_not_of(',') + 1);
}

// Returns an error unless a KNOBS_OPTION written this way is `entry` again.
absl::Status CheckSameOption(const Entry& entry, std::string_view name,
                             const Type& type, std::string_view arguments) {
  const bool same_type = SameType(entry.type, type);
  if (same_type && !entry.made_at_run_time() && entry.name == name &&
      (entry.handle.arguments == arguments ||
       Compact(entry.handle.arguments) == Compact(arguments))) {
    return absl::OkStatus();
  }
  return absl::AlreadyExistsError(Cat(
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
  absl::Status status =
      entry == nullptr
          ? CheckNameLocked(name, *handle.type)
          : CheckSameOption(*entry, name, *handle.type, handle.arguments);
  if (status.ok()) AddLocked(entry ? *entry : *new Entry(name, handle), handle);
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
  EvaluateAll();  // An option's aliases are unknown until it is evaluated.

  const MutexLock lock(registry_mutex);
  absl::Status status = CheckNameLocked(entry->name, entry->type);
  status.Update(CheckAliasesLocked(definition));
  status.Update(invalid);
  const Handle& handle = entry->handle;
  if (status.ok()) AddLocked(*entry.release(), handle);
  return status;
}

void AddFlagsOrDie() {
  const FlagHooks* flags = GetRegistry().flag_hooks.load();
  if (flags != nullptr) DieUnlessOk(flags->add_new_options());
}

}  // namespace

Entry& Attach(const Handle& handle) {
  KeepLoaded(&handle);
  DieUnlessOk(CannotDefine(handle.name, handle.site, TryAttach(handle)));
  return *handle.entry.load();
}

bool Register(const Handle& handle, const Type& type, const char* arguments,
              const char* file, int line) {
  const Entry& entry = EntryOf(handle);
  if (GetRegistry().names.Find(entry.name) != &entry) {
    Fatal(Cat(entry.name, " at ", file, ":", line,
              " belongs to another static copy of knobs; link a shared knobs"));
  }
  DieUnlessOk(
      CannotDefine(entry.name, {file, line},
                   CheckSameOption(entry, entry.name, type, arguments)));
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
