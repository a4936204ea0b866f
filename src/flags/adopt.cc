#include "flags/adopt.h"

#include <map>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "base/errors.h"
#include "base/loader.h"
#include "base/suggestions.h"
#include "flags/adopted_flag.h"
#include "registry/evaluation.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/user_code.h"
#include "registry/variable_names.h"

KNOBS_INTERNAL_BEGIN
namespace {

using AdoptedFlags = std::vector<std::unique_ptr<AdoptedFlag>>;

// A misspelt name here would leave a secret in plain sight.
absl::Status CheckSecret(const std::string& name,
                         const std::vector<ProgramFlag>& flags) {
  std::vector<std::string_view> names;
  names.reserve(flags.size());
  for (const ProgramFlag& flag : flags) names.push_back(flag.name());
  if (!absl::c_linear_search(names, name)) {
    return NotFound(Cat("the secret ", QuoteName(name),
                        " is no ABSL_FLAG of the program",
                        DidYouMean(name, names)));
  }
  const Entry* earlier = FindAdopted(name);
  if (earlier == nullptr || earlier->domain().secret) return absl::OkStatus();
  return FailedPrecondition(
      Cat(name, " has been adopted already, and not as a secret"));
}

// Abseil tells -v from -V, but their variables would be one. The last name in
// byte order, which is the one in lower case, has that variable.
std::map<std::string, std::string_view> OwnersOfVariables(
    const std::vector<ProgramFlag>& flags) {
  std::map<std::string, std::string_view> owners;
  for (const ProgramFlag& flag : flags)
    owners[Upper(flag.name())] = flag.name();
  return owners;
}

// Registers all of the flags or none. It drops those that another thread has
// adopted meanwhile.
absl::Status RegisterAll(AdoptedFlags& flags, AdoptedFlags& dropped) {
  const MutexLock lock(registry_mutex);
  Errors errors;
  for (std::unique_ptr<AdoptedFlag>& flag : flags) {
    const Entry& entry = flag->entry();
    const Entry* other = GetRegistry().names.Find(entry.name);
    if (other == nullptr && !IsReservedName(entry.name)) continue;
    if (other != nullptr && other->adoption != nullptr) {
      dropped.push_back(std::move(flag));
    } else {
      errors.Add(About(Cat("cannot adopt the ABSL_FLAG ", entry.name, " in ",
                           ToString(entry.handle.site)),
                       CheckNameLocked(entry.name, entry.type)));
    }
  }
  if (!errors.empty()) return errors.ToStatus();
  EraseIf(flags, std::logical_not<>());
  for (const auto& flag : flags) {
    AddHandleLocked(flag->entry(), flag->entry().handle);
    State first = flag->at_adoption;
    static_cast<void>(flag->entry().Install(first));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AdoptFlags(const std::string& env_prefix,
                        const std::vector<std::string>& secrets) {
  absl::Status status = UserCodeScope::CheckMayWrite();
  status.Update(About("the prefix", CheckVariableName(env_prefix)));
  if (!status.ok()) return status;
  std::vector<ProgramFlag> flags = ProgramFlag::All();
  EraseIf(flags, [](const ProgramFlag& flag) { return flag.is_abseils_own(); });
  for (const std::string& name : secrets)
    status.Update(CheckSecret(name, flags));
  if (!status.ok()) return status;

  AdoptedFlags adopted;
  const auto owners = OwnersOfVariables(flags);
  for (const ProgramFlag& flag : flags) {
    if (FindAdopted(flag.name()) != nullptr) continue;
    KeepLoaded(&flag.handle());
    const std::string upper = Upper(flag.name());
    const bool has_variable =
        !env_prefix.empty() && owners.at(upper) == flag.name();
    adopted.push_back(std::make_unique<AdoptedFlag>(
        flag, has_variable ? env_prefix + upper : "",
        absl::c_linear_search(secrets, flag.name())));
  }
  EvaluateOptionsWithAliases();
  AdoptedFlags dropped_after_unlocking;
  status = RegisterAll(adopted, dropped_after_unlocking);
  if (!status.ok()) return status;

  // The registry has them now, so none may be freed even if an OnUpdate throws.
  std::vector<AdoptedFlag*> registered;
  registered.reserve(adopted.size());
  for (auto& flag : adopted) registered.push_back(flag.release());
  for (AdoptedFlag* flag : registered) flag->StartWriting();
  return status;
}

KNOBS_INTERNAL_END
