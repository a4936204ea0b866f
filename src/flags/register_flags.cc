// Keeps Abseil's list of flags in step with the options.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "base/containers.h"
#include "base/errors.h"
#include "core/evaluation.h"
#include "core/lookup.h"
#include "core/registration.h"
#include "flags/abseil_parse.h"
#include "flags/bridge/option_flag.h"
#include "flags/bridge/program_flag.h"
#include "flags/catalog.h"
#include "knobs/flags.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Entries below this index in the registry are Abseil flags already.
size_t entries_registered ABSL_GUARDED_BY(flags_mutex) = 0;

// Returns the program's own ABSL_FLAG of this name, or null.
const absl::CommandLineFlag* FindAbslFlag(std::string_view name) {
  const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(ToAbsl(name));
  return flag == nullptr || IsKnobsFlag(*flag) ? nullptr : flag;
}

// knobs must look for a clash itself. Abseil exits on a duplicate name before
// its first parse, and ignores one after it.
absl::Status CheckFlagName(std::string_view name, bool is_bool) {
  const absl::CommandLineFlag* other = FindAbslFlag(name);
  if (other == nullptr && is_bool) other = FindAbslFlag(Cat("no", name));
  if (other == nullptr && StartsWith(name, "no")) {
    other = FindAbslFlag(name.substr(2));
    if (other != nullptr && !other->IsOfType<bool>()) other = nullptr;
  }
  if (other == nullptr) return absl::OkStatus();
  return AlreadyExists(Cat("--", name, " clashes with the ABSL_FLAG ",
                           other->Name(), " in ", other->Filename()));
}

// False if no flag of Abseil's could clash with any of knobs' names.
bool MayAnyNameClash() {
  const std::vector<std::string_view> flags = AbseilFlagNames();
  return absl::c_any_of(flags, [](std::string_view flag) {
    return FindBuiltinFlag(flag) || FindName(flag) ||
           FindName(Cat("no", flag)) ||
           (ConsumePrefix(flag, "no") && FindName(flag));
  });
}

absl::Status CheckFlagNames(const Domain& domain) {
  const bool is_bool = IsBool(*domain.type);
  const MutexLock lock(flags_mutex);
  absl::Status status = CheckFlagName(domain.name, is_bool);
  for (const std::string& alias : domain.spec->aliases)
    status.Update(CheckFlagName(alias, is_bool));
  return status;
}

// Returns the names of the built-in flags, and the names and known aliases of
// `entries`.
std::vector<const Name*> NamesOf(const std::vector<Entry*>& entries)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(flags_mutex) {
  static const auto* const builtins = [] {
    auto* names = new std::deque<Name>;
    for (const BuiltinFlag& flag : kBuiltinFlags)
      names->emplace_back(flag.name, 0);
    return names;
  }();
  std::vector<const Name*> found;
  found.reserve(builtins->size() + entries.size());
  for (const Name& name : *builtins) found.push_back(&name);
  for (const Entry* entry : entries) {
    const Name* own = FindName(entry->name);
    // A ConfigSaver frees an option's names before it retires the option.
    if (entry->adoption != nullptr || own->entry.load() != entry) continue;
    found.push_back(own);
    for (const std::string& alias : entry->spec().aliases) {
      if (const Name* name = FindName(alias)) found.push_back(name);
    }
  }
  return found;
}

// This evaluates nothing, because a plugin's static constructors call it before
// the constants that its defaults use may have been made.
absl::Status AddOptionsFrom(size_t first) {
  const MutexLock lock(flags_mutex);
  first = std::min(first, entries_registered);
  const std::vector<Entry*> entries = EntriesFrom(first);
  std::vector<const Name*> names = NamesOf(entries);

  // The first time, one walk over Abseil's flags saves a lookup of each name.
  if (entries_registered > 0 || MayAnyNameClash()) {
    EraseIf(names, [](const Name* name) {
      const auto* flag = absl::FindCommandLineFlag(ToAbsl(name->text));
      return flag != nullptr && IsKnobsFlag(*flag);
    });
    Errors errors;
    for (const Name* name : names) {
      const Entry* entry = name->entry.load();
      errors.Add(
          About(entry == nullptr ? "knobs"
                                 : Cat("option ", entry->name, " at ",
                                       ToString(entry->handle.site)),
                CheckFlagName(name->text, entry && IsBool(entry->type))));
    }
    if (!errors.empty()) return errors.ToStatus();
  }
  for (const Name* name : names) AddAbseilFlagLocked(*name);
  entries_registered = first + entries.size();
  return absl::OkStatus();
}

absl::Status AddNewOptions() { return AddOptionsFrom(SIZE_MAX); }

absl::Status RegisterEveryOption() {
  static constexpr FlagHooks kHooks = {&CheckFlagNames, &AddNewOptions,
                                       &EndAbseilParse};
  EvaluateAll();
  BeginAbseilParse();
  // An option that is a flag already may have aliases that were unknown then.
  absl::Status status = AddOptionsFrom(0);
  if (!status.ok()) return status;
  SetFlagHooks(&kHooks);
  // Another thread may have registered an option before it could see the hooks.
  return AddNewOptions();
}

}  // namespace
KNOBS_INTERNAL_END

absl::Status knobs::RegisterAbslFlags() {
  return internal::RegisterEveryOption();
}
