#include "knobs/internal/registration.h"

#include <algorithm>
#include <new>
#include <optional>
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

// An enum's definition must be checked for its choices, whatever its default.
bool MayBePlain(const Type& type) { return type.item->kind != Kind::kEnum; }

Literals LiteralsOf(const Handle& handle) {
  Arguments arguments;
  if (MayBePlain(*handle.type) && AreLiterals(handle.arguments))
    handle.evaluate(arguments);
  return arguments.literals;
}

absl::Status TryAttach(const Handle& handle) {
  const Literals literals = LiteralsOf(handle);
  const MutexLock lock(registry_mutex);
  if (handle.entry.load() != nullptr) return absl::OkStatus();
  const std::string_view name = handle.name;
  Registry& registry = GetRegistry();
  absl::Status status = CheckNameLocked(name, *handle.type);
  if (status.ok()) {
    AddHandleLocked(registry.storage.emplace_back(name, handle, literals),
                    handle);
  } else if (Entry* entry = registry.names.Find(name)) {
    status = CheckSameOption(*entry, name, *handle.type, handle.arguments,
                             handle.site);
    if (status.ok()) AddHandleLocked(*entry, handle);
  }
  return status;
}

// Config::Define's entry has its texts after it, as C strings in the same
// allocation.
struct FreeEntry {
  void operator()(Entry* entry) const {
    entry->~Entry();
    ::operator delete(entry);
  }
};
using OwnedEntry = std::unique_ptr<Entry, FreeEntry>;

// The option is plain if it is given a word for its default.
OwnedEntry MakeEntry(std::string_view name, const Handle& handle,
                     std::string_view help, std::optional<Word> word) {
  const size_t help_size = word ? help.size() + 1 : 0;
  void* memory = ::operator new(sizeof(Entry) + name.size() + 1 + help_size);
  char* const own_name = static_cast<char*>(memory) + sizeof(Entry);
  char* const own_help = own_name + name.size() + 1;
  *std::copy(name.begin(), name.end(), own_name) = '\0';
  if (word) *std::copy(help.begin(), help.end(), own_help) = '\0';
  return OwnedEntry(new (memory)
                        Entry({own_name, name.size()}, handle,
                              word ? Literals{own_help, *word} : Literals()));
}

// Returns the default's word, if Config::Define's option can be plain.
std::optional<Word> PlainDefault(const Definition& definition,
                                 const Value& given) {
  const Type& type = *definition.domain.type;
  if (definition.HasSpec() || !MayBePlain(type) ||
      definition.help.find('\0') != std::string::npos)
    return std::nullopt;
  if (type.optional && given.kind == Kind::kNull) return 0;
  if (!IsScalar(type)) return std::nullopt;
  const auto valid = Validate(definition.domain, Input::Of(given));
  return valid.ok() ? std::optional(ToWord(type, *valid)) : std::nullopt;
}

absl::Status TryRegister(const Handle& handle, std::string_view name,
                         std::unique_ptr<Definition> given,
                         const Value& default_value) {
  absl::Status invalid = UserCodeScope::CheckMayWrite();
  if (!invalid.ok()) return invalid;
  const Scope no_overrides;
  const Definition& definition = *given;
  OwnedEntry entry = MakeEntry(name, handle, definition.help,
                               PlainDefault(definition, default_value));
  given->domain.name = entry->name;
  if (!entry->is_plain()) {
    invalid = CompleteDefinition(*entry, *given, default_value);
    entry->SetDefinition(std::move(given));
    if (invalid.ok()) invalid = RunCheck(*definition.default_layer);
  }
  const FlagHooks* flags = GetRegistry().flag_hooks.load();
  if (flags != nullptr) invalid.Update(flags->check_names(definition));
  EvaluateOptionsWithAliases();

  const MutexLock lock(registry_mutex);
  absl::Status status = CheckNameLocked(entry->name, entry->type);
  status.Update(CheckAliasesLocked(definition));
  status.Update(invalid);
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
  const absl::Status status = TryAttach(handle);
  if (!status.ok()) DieUnlessOk(CannotDefine(handle.name, handle.site, status));
  return *handle.entry.load();
}

bool Register(const Handle& handle, const char* name, const Type& type,
              const char* arguments, const char* file, int line) {
  // This runs on the thread that is loading the library. Attach may not.
  KeepLoaded(&handle);
  const bool is_new = handle.entry.load() == nullptr;
  const Entry& entry = is_new ? Attach(handle) : EntryOf(handle);
  if (!is_new && GetRegistry().names.Find(entry.name) != &entry) {
    Fatal(Cat(entry.name, " at ", file, ":", line,
              " belongs to another static copy of knobs; link a shared knobs"));
  }
  // The user's source file may have seen another definition than the handle's.
  if (&entry.handle != &handle || name != handle.name || &type != handle.type ||
      arguments != handle.arguments) {
    DieUnlessOk(CannotDefine(
        name, {file, line},
        CheckSameOption(entry, name, type, arguments, {file, line})));
  }
  AddFlagsOrDie();
  return true;
}

absl::Status RegisterAtRunTime(const Handle& handle, std::string_view name,
                               std::unique_ptr<Definition> definition,
                               const Value& default_value) {
  KeepLoaded(handle.site.file);  // The caller's library has the check's code.
  const absl::Status status =
      TryRegister(handle, name, std::move(definition), default_value);
  if (status.ok()) AddFlagsOrDie();
  return CannotDefine(name, handle.site, status);
}

KNOBS_INTERNAL_END
