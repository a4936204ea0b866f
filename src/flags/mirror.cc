#include "flags/mirror.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "base/errors.h"
#include "flags/abseil_parse.h"
#include "flags/bridge/option_flag.h"
#include "flags/bridge/program_flag.h"
#include "registry/evaluation.h"
#include "registry/macro_text.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Entries below this index in the registry are Abseil flags already.
size_t entries_mirrored ABSL_GUARDED_BY(mirror_mutex) = 0;

// Returns the program's own ABSL_FLAG of this name, or null.
const absl::CommandLineFlag* FindAbslFlagLocked(std::string_view name)
    ABSL_SHARED_LOCKS_REQUIRED(mirror_mutex) {
  const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(ToAbsl(name));
  if (flag == nullptr) return nullptr;
  const Name* ours = GetRegistry().names.FindName(name);
  return ours != nullptr && ours->is_flag ? nullptr : flag;
}

// knobs must look for a clash itself. Abseil exits on a duplicate name before
// its first parse, and ignores one after it.
absl::Status CheckFlagNameLocked(std::string_view name, bool is_bool)
    ABSL_SHARED_LOCKS_REQUIRED(mirror_mutex) {
  const absl::CommandLineFlag* other = FindAbslFlagLocked(name);
  if (other == nullptr && is_bool) other = FindAbslFlagLocked(Cat("no", name));
  if (other == nullptr && StartsWith(name, "no")) {
    other = FindAbslFlagLocked(name.substr(2));
    if (other != nullptr && !other->IsOfType<bool>()) other = nullptr;
  }
  if (other == nullptr) return absl::OkStatus();
  return AlreadyExists(Cat("--", name, " clashes with the ABSL_FLAG ",
                           other->Name(), " in ", other->Filename()));
}

// False if no flag of Abseil's could clash with any of knobs' names.
bool MayAnyNameClash() {
  const std::vector<std::string_view> flags = AbseilFlagNames();
  const NameTable& names = GetRegistry().names;
  return absl::c_any_of(flags, [&](std::string_view flag) {
    return names.FindName(flag) || names.FindName(Cat("no", flag)) ||
           (ConsumePrefix(flag, "no") && names.FindName(flag));
  });
}

absl::Status CheckFlagNames(const Definition& definition) {
  const bool is_bool = IsBool(*definition.domain.type);
  const MutexLock lock(mirror_mutex);
  absl::Status status = CheckFlagNameLocked(definition.domain.name, is_bool);
  for (const std::string& alias : definition.texts().aliases) {
    status.Update(CheckFlagNameLocked(alias, is_bool));
  }
  return status;
}

// Adds the option's name and aliases to `found`. The aliases of an option that
// is not evaluated yet are taken from its text.
void AddNamesLocked(Entry& entry, std::vector<Name*>& found)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  NameTable& names = GetRegistry().names;
  Name* own = names.FindName(entry.name);
  // A ConfigSaver frees an option's names before it retires the option.
  if (entry.adoption != nullptr || own->entry.load() != &entry) return;
  found.push_back(own);
  if (entry.has_definition()) {
    for (const std::string& alias : entry.texts().aliases) {
      found.push_back(names.FindName(alias));
    }
    return;
  }
  for (const std::string_view alias : LiteralAliases(entry.handle.arguments)) {
    if (!CheckNameLocked(alias, entry.type).ok()) continue;
    found.push_back(&names.Assign(alias, nullptr));
    GetRegistry().expected[found.back()] = &entry;
  }
}

// Returns the names of the built-in flags and of the entries from `index` on,
// and moves `index` past those entries.
std::vector<Name*> NamesFrom(size_t& index) {
  std::vector<Name*> found;
  const MutexLock lock(registry_mutex);
  Registry& registry = GetRegistry();
  found.reserve(kBuiltinFlags.size() + registry.entries.size() - index);
  for (const BuiltinFlag& builtin : kBuiltinFlags) {
    found.push_back(&registry.names.Assign(builtin.name, nullptr));
  }
  for (; index < registry.entries.size(); ++index)
    AddNamesLocked(*registry.entries[index], found);
  return found;
}

// This evaluates nothing, because a plugin's static constructors call it before
// the constants that its defaults use may have been made.
absl::Status AddOptionsFrom(size_t first) {
  const MutexLock lock(mirror_mutex);
  size_t index = std::min(first, entries_mirrored);
  const std::vector<Name*> names = NamesFrom(index);

  // The first time, one walk over Abseil's flags saves a lookup of each name.
  const bool may_clash = entries_mirrored > 0 || MayAnyNameClash();
  Errors errors;
  for (const Name* name : names) {
    if (!may_clash || name->is_flag) continue;
    const Entry* entry = OwnerOf(*name);
    const absl::Status status = CheckFlagNameLocked(
        name->text, entry != nullptr && IsBool(entry->type));
    if (status.ok()) continue;
    errors.Add(About(entry == nullptr ? "knobs"
                                      : Cat("option ", entry->name, " at ",
                                            ToString(entry->handle.site)),
                     status));
  }
  if (!errors.empty()) return errors.ToStatus();

  for (Name* name : names) {
    if (!name->is_flag) AddAbseilFlagLocked(*name);
    name->is_flag = true;
  }
  entries_mirrored = index;
  return absl::OkStatus();
}

absl::Status AddNewOptions() { return AddOptionsFrom(SIZE_MAX); }

}  // namespace

absl::Status StartMirroring() {
  static constexpr FlagHooks kHooks = {&CheckFlagNames, &AddNewOptions,
                                       &EndAbseilParse};
  EvaluateAll();
  BeginAbseilParse();
  // An option that is a flag already may have more aliases than its text shows.
  absl::Status status = AddOptionsFrom(0);
  if (!status.ok()) return status;
  GetRegistry().flag_hooks.store(&kHooks);
  // Another thread may have registered an option before it could see the hooks.
  return AddNewOptions();
}

KNOBS_INTERNAL_END
