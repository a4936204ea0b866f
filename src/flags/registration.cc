#include "flags/registration.h"

#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "flags/abseil_bridge.h"
#include "flags/given_flags.h"
#include "knobs/flags.h"
#include "platform.h"
#include "registry/definition.h"
#include "registry/registry.h"
#include "value/faults.h"
#include "value/text.h"
#include "value/type.h"

namespace knobs {
namespace internal {
namespace {

struct Bridge {
  std::mutex mutex;  // Taken before Abseil's lock and the registry's.
  size_t entries_done = 0;
  std::vector<Report> reports;  // Asked for, and not yet printed.
};

Bridge& GetBridge() {
  static auto* const bridge = new Bridge;
  return *bridge;
}

// A flag of the program's own. Needs the bridge's lock.
const absl::CommandLineFlag* FindForeign(std::string_view name) {
  const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(ToAbsl(name));
  if (flag == nullptr) return nullptr;
  const Name* known = GetRegistry().names.FindEvenIfRetired(name);
  return known != nullptr && known->is_flag ? nullptr : flag;
}

// Abseil would exit on a clash before its first parse, and hide one after it.
absl::Status CheckFree(std::string_view name, bool is_bool) {
  const absl::CommandLineFlag* other = FindForeign(name);
  if (other == nullptr && is_bool) other = FindForeign(Cat("no", name));
  if (other == nullptr && name.starts_with("no")) {
    other = FindForeign(name.substr(2));
    if (other != nullptr && !other->IsOfType<bool>()) other = nullptr;
  }
  if (other == nullptr) return absl::OkStatus();
  return absl::AlreadyExistsError(
      Cat("--", name, " clashes with the ABSL_FLAG ", other->Name(), " in ",
          other->Filename()));
}

absl::Status Admit(std::string_view name, const Type& type) {
  const std::lock_guard lock(GetBridge().mutex);
  return CheckFree(name, IsBool(type));
}

struct NewFlag {
  Name* name;
  const Entry* entry;  // Null for a built-in flag.
};

// The names that are no flags yet, among the built-in flags and the entries
// from `next` on. Moves `next` past those.
std::vector<NewFlag> NamesFrom(size_t& next) {
  std::vector<NewFlag> found;
  const RegistryLock lock;
  DescribeAll();
  Registry& registry = GetRegistry();
  found.reserve(kBuiltinFlags.size() + registry.described - next);
  for (const BuiltinFlag& builtin : kBuiltinFlags) {
    found.push_back({&registry.names.Intern(builtin.name), nullptr});
  }
  for (; next < registry.described; ++next) {
    const Entry* entry = registry.entries[next];
    if (entry->retired) continue;
    found.push_back({registry.names.Find(entry->name), entry});
    for (const std::string& alias : entry->about.aliases) {
      found.push_back({registry.names.Find(alias), entry});
    }
  }
  std::erase_if(found, [](const NewFlag& flag) { return flag.name->is_flag; });
  return found;
}

absl::Status AddNewOptions() {
  Bridge& bridge = GetBridge();
  const std::lock_guard lock(bridge.mutex);
  size_t next = bridge.entries_done;
  const std::vector<NewFlag> fresh = NamesFrom(next);

  Faults faults;
  for (const auto& [name, entry] : fresh) {
    const absl::Status status =
        CheckFree(name->text, entry != nullptr && IsBool(*entry->type));
    if (status.ok()) continue;
    faults.Add(About(entry == nullptr ? "knobs"
                                      : Cat("option ", entry->name, " at ",
                                            ToString(entry->definition.site)),
                     status));
  }
  if (!faults.empty()) return faults.ToStatus();

  for (const auto& [name, entry] : fresh) {
    name->is_flag = true;
    AddAbseilFlag(*name);
  }
  bridge.entries_done = next;
  return absl::OkStatus();
}

absl::Status PrintRequested() {
  std::vector<Report> reports;
  {
    const std::lock_guard lock(GetBridge().mutex);
    reports.swap(GetBridge().reports);
  }
  return PrintReports(reports);
}

constexpr FlagBridge kFlagBridge = {&Admit, &AddNewOptions, &PrintRequested};

}  // namespace

// Abseil does not say when its parse ends, so reports wait for Config::Validate
// or, failing that, for the program's exit.
absl::Status GiveNow(std::string_view name, std::string_view text, bool rules) {
  GivenFlags given;
  given.Give(name, text);
  absl::Status status = given.proposal.Commit({.rules = rules});
  if (!status.ok() || given.reports.empty()) return status;
  const std::lock_guard lock(GetBridge().mutex);
  GetBridge().reports.push_back(std::move(given.reports.front()));
  std::atexit([] {
    const absl::Status printed = PrintRequested();
    if (!printed.ok()) Warn(ToStd(printed.message()));
  });
  return status;
}

}  // namespace internal

absl::Status RegisterAbslFlags() {
  absl::Status status = internal::AddNewOptions();
  if (!status.ok()) return status;
  internal::GetRegistry().bridge.store(&internal::kFlagBridge);
  // Those that other threads defined just now.
  return internal::AddNewOptions();
}

}  // namespace knobs
