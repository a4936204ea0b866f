#include "core/registration.h"

#include <atomic>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/libraries.h"
#include "base/read_file.h"
#include "core/commit.h"
#include "core/evaluation.h"
#include "core/naming.h"
#include "core/registry.h"
#include "core/secrets.h"
#include "core/validation.h"
#include "knobs/internal/frames.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::atomic<const FlagHooks*> flag_hooks{nullptr};

// Classes from two anonymous namespaces may share a name and nothing else. They
// are taken to be alike only if the option is written in one header.
bool MayBeAnotherClass(const Entry& entry, const Type& type, CallSite site) {
  return type.item != entry.type.item &&
         (type.item->kind == Kind::kCustom ||
          type.item->kind == Kind::kRecord) &&
         IsInAnonymousNamespace(*type.item) &&
         (site.line != entry.handle.site.line ||
          BaseName(site.file) != BaseName(entry.handle.site.file));
}

// Returns an error unless a KNOBS_OPTION with this name and type may be
// `entry`.
absl::Status CheckSameNameAndType(const Entry& entry, std::string_view name,
                                  const Type& type, CallSite site) {
  const bool same_type = SameType(entry.type, type);
  if (same_type && !entry.made_at_run_time() && entry.name == name &&
      !MayBeAnotherClass(entry, type, site)) {
    return absl::OkStatus();
  }
  if (entry.name != name && Names().Find(name) != &entry) {
    return AlreadyExists(Cat("its C++ variable is the option ", entry.name,
                             " at ", ToString(entry.handle.site)));
  }
  return AlreadyExists(Cat(
      name, " is defined at ", ToString(entry.handle.site), " too",
      same_type
          ? ""
          : Cat(", as ", TypeName(entry.type), " and not ", TypeName(type))));
}

// Evaluates two definitions that are written differently, and returns a field
// in which they differ, or null. Code cannot be compared, so a check or a
// formula counts as a difference.
const char* FindDifference(const Entry& entry, void (*evaluate)(Arguments&)) {
  Formula a;
  Formula b;
  const TraceAllReads trace;
  a.Run(entry, entry.handle.evaluate, UserCodeScope::Running::kDefinition);
  b.Run(entry, evaluate, UserCodeScope::Running::kDefinition);
  const Limits& one = *a.arguments->limits;
  const Limits& two = *b.arguments->limits;
  const Type item = {entry.type.item};
  const auto canonical = [&](const Value& given) {
    return Validate({given.has_items() ? &entry.type : &item}, Input::Of(given))
        .value_or(given);
  };
  const auto differ = [&](const Value& x, const Value& y) {
    return !SameValue(canonical(x), canonical(y));
  };
  if (differ(a.arguments->default_value, b.arguments->default_value))
    return "default";
  if (differ(*one.min, *two.min)) return ".min";
  if (differ(*one.max, *two.max)) return ".max";
  if (one.choices != two.choices) return ".choices";
  const char* field = nullptr;
  ForEachPlainField(*a.arguments->spec, *b.arguments->spec,
                    [&](const char* name, auto& x, auto& y) {
                      if (field == nullptr && x != y) field = name;
                    });
  if (field != nullptr) return field;
  if (one.check || two.check) return ".check";
  return a.inputs.empty() && b.inputs.empty() ? nullptr : "default or bound";
}

absl::Status TryAttach(const Handle& handle) {
  const MutexLock lock(registry_mutex);
  if (handle.entry.load() != nullptr) return absl::OkStatus();
  const std::string_view name = handle.name;
  absl::Status status = CheckNameLocked(name, *handle.type);
  if (status.ok()) {
    AddOptionLocked(handle);
  } else if (Entry* entry = Names().Find(name)) {
    status = CheckSameNameAndType(*entry, name, *handle.type, handle.site);
    if (status.ok()) AddHandleLocked(*entry, handle);
  }
  return status;
}

// Names both libraries, which the sites do not if a header has the option.
[[noreturn]] void DieOfConflict(std::string_view name, CallSite site,
                                const Entry* other, const absl::Status& error) {
  std::string message(CannotDefine(name, site, error).message());
  if (other != nullptr) {
    message += Cat("; the two are in ", LibraryOf(site.file), " and in ",
                   LibraryOf(other->handle.site.file));
  }
  Fatal(message);
}

// The entry of Config::Define has its name and help in the same allocation.
struct FreeEntry {
  void operator()(Entry* entry) const {
    entry->~Entry();
    ::operator delete(entry);
  }
};

std::unique_ptr<Entry, FreeEntry> MakeEntry(std::string_view name,
                                            std::string_view& help,
                                            const Handle& handle) {
  void* memory = ::operator new(sizeof(Entry) + name.size() + 1 + help.size());
  char* const own_name = static_cast<char*>(memory) + sizeof(Entry);
  own_name[name.copy(own_name, name.size())] = '\0';
  char* const own_help = own_name + name.size() + 1;
  help = {own_help, help.copy(own_help, help.size())};
  return std::unique_ptr<Entry, FreeEntry>(
      new (memory) Entry({own_name, name.size()}, handle));
}

absl::Status TryRegister(const Handle& handle, std::string_view name,
                         Arguments& arguments) {
  absl::Status invalid = UserCodeScope::CheckMayWrite();
  if (!invalid.ok()) return invalid;
  const Scope no_overrides;
  auto entry = MakeEntry(name, arguments.help, handle);
  absl::StatusOr<Evaluated> result = CompleteDefinition(*entry, arguments);
  const Domain domain = DomainOf(*entry, arguments);
  invalid = result.status();
  if (invalid.ok() && domain.limits->check && !domain.spec->required) {
    invalid = ValidateFrom(domain, Input::Of(arguments.default_value),
                           {kFromDefault, {}, handle.site}, UserCheck::kRun)
                  .status();
  }
  if (const FlagHooks* flags = GetFlagHooks())
    invalid.Update(flags->check_names(domain));
  EvaluateOtherNames();

  const MutexLock lock(registry_mutex);
  absl::Status status = CheckNameLocked(entry->name, entry->type);
  status.Update(CheckAliasesLocked(domain));
  status.Update(invalid);
  if (!status.ok()) return status;
  entry->Define(arguments, *std::move(result));
  AddHandleLocked(*entry.release(), handle);
  return status;
}

// This is here because every program with an option links this file.
KNOBS_INTERNAL_ON_LOAD(PrepareForFork) { InstallForkHandlers(); }

bool HasOption(const char* name) { return Names().Find(name) != nullptr; }

void AddFlagsOrDie() {
  if (const FlagHooks* flags = GetFlagHooks())
    DieUnlessOk(flags->add_new_options());
}

}  // namespace

void SetFlagHooks(const FlagHooks* hooks) { flag_hooks.store(hooks); }
const FlagHooks* GetFlagHooks() { return flag_hooks.load(); }

Entry& Attach(const Handle& handle) {
  const absl::Status status = TryAttach(handle);
  if (!status.ok())
    DieOfConflict(handle.name, handle.site, Names().Find(handle.name), status);
  return *handle.entry.load();
}

bool Register(const Handle& handle, const char* name, const Type& type,
              uint64_t digest, void (*evaluate)(Arguments&), const char* file,
              int line) {
  // This runs on the thread that is loading the library. Attach may not.
  KeepLoaded(&handle);
  const bool is_new = handle.entry.load() == nullptr;
  const Entry& entry = is_new ? Attach(handle) : EntryOf(handle);
  if ((!is_new && Names().Find(entry.name) != &entry) ||
      os::AnotherCopyHas(name, &HasOption)) {
    Fatal(Cat(entry.name, " at ", file, ":", line,
              " belongs to another static copy of knobs; link a shared knobs"));
  }
  // The user's source file may have seen another definition than the handle's.
  absl::Status status;
  if (&entry.handle != &handle || name != handle.name || &type != handle.type)
    status = CheckSameNameAndType(entry, name, type, {file, line});
  if (status.ok() && digest != entry.handle.digest) {
    if (const char* field = FindDifference(entry, evaluate)) {
      status = AlreadyExists(Cat(name, " is defined at ",
                                 ToString(entry.handle.site),
                                 " too, with another ", field));
    }
  }
  if (!status.ok()) DieOfConflict(name, {file, line}, &entry, status);
  AddFlagsOrDie();
  return true;
}

absl::Status RegisterAtRunTime(const Handle& handle, std::string_view name,
                               Arguments& arguments) {
  KeepLoaded(handle.site.file);  // The caller's library has the check's code.
  const absl::Status status = TryRegister(handle, name, arguments);
  if (!status.ok()) return CannotDefine(name, handle.site, status);
  NoteVariablesIfSecret(EntryOf(handle));
  AddFlagsOrDie();
  RetryRefused();
  return absl::OkStatus();
}

KNOBS_INTERNAL_END
