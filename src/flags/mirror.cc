#include "flags/mirror.h"

#include <cstddef>
#include <string>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "flags/abseil_bridge.h"
#include "flags/given_flags.h"
#include "registry/evaluation.h"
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
  return absl::AlreadyExistsError(
      Cat("--", name, " clashes with the ABSL_FLAG ", other->Name(), " in ",
          other->Filename()));
}

absl::Status CheckFlagNames(const Definition& definition) {
  const bool is_bool = IsBool(*definition.domain.type);
  const MutexLock lock(mirror_mutex);
  absl::Status status = CheckFlagNameLocked(definition.domain.name, is_bool);
  for (const std::string& alias : definition.aliases) {
    status.Update(CheckFlagNameLocked(alias, is_bool));
  }
  return status;
}

// Returns the names of the built-in flags and of the entries from `index` on.
// Sets `index` to the first entry that is not evaluated yet.
std::vector<Name*> NamesFrom(size_t& index) {
  std::vector<Name*> found;
  const MutexLock lock(registry_mutex);
  Registry& registry = GetRegistry();
  found.reserve(kBuiltinFlags.size() + registry.entries.size() - index);
  for (const BuiltinFlag& builtin : kBuiltinFlags) {
    found.push_back(&registry.names.Assign(builtin.name, nullptr));
  }
  for (; index < registry.entries.size(); ++index) {
    const Entry& entry = *registry.entries[index];
    if (!entry.in_use()) continue;
    found.push_back(registry.names.FindName(entry.name));
    for (const std::string& alias : entry.definition().aliases) {
      found.push_back(registry.names.FindName(alias));
    }
  }
  index = registry.evaluated;
  return found;
}

absl::Status AddNewOptions() {
  EvaluateAll();
  const MutexLock lock(mirror_mutex);
  size_t index = entries_mirrored;
  const std::vector<Name*> names = NamesFrom(index);

  Errors errors;
  for (const Name* name : names) {
    if (name->is_flag) continue;
    const Entry* entry = name->entry.load();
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

}  // namespace

absl::Status StartMirroring() {
  static constexpr FlagHooks kHooks = {&CheckFlagNames, &AddNewOptions,
                                       &PrintWaitingReports};
  absl::Status status = AddNewOptions();
  if (!status.ok()) return status;
  GetRegistry().flag_hooks.store(&kHooks);
  // Another thread may have registered an option before it could see the hooks.
  return AddNewOptions();
}

KNOBS_INTERNAL_END
