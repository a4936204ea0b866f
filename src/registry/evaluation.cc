#include "registry/evaluation.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/platform.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "registry/secrets.h"
#include "registry/user_code.h"

KNOBS_INTERNAL_BEGIN

// One thread, as the other threads that evaluate definitions see it.
struct Evaluator {
  const Entry* waiting_for ABSL_GUARDED_BY(registry_mutex) = nullptr;
};

namespace {

thread_local Evaluator this_evaluator;

// True if this thread is evaluating the option, or if the option's evaluator is
// waiting for this thread, directly or through others. Waiting for the option
// would then never end.
bool WaitsForThisThread(const Entry* entry)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
  while (entry != nullptr && entry->evaluator != nullptr) {
    if (entry->evaluator == &this_evaluator) return true;
    entry = entry->evaluator->waiting_for;
  }
  return false;
}

// Waits for any other evaluator. Returns true if this thread is to evaluate.
bool Claim(Entry& entry) {
  const MutexLock lock(registry_mutex);
  while (entry.evaluator != nullptr) {
    if (WaitsForThisThread(&entry)) return false;
    this_evaluator.waiting_for = &entry;
    registry_mutex.Wait();
    this_evaluator.waiting_for = nullptr;
  }
  if (entry.has_definition()) return false;
  entry.evaluator = &this_evaluator;
  return true;
}

absl::Status EvaluateIfPossible(Entry& entry) {
  if (!Claim(entry)) return absl::OkStatus();
  // If the user's code throws, the next use of the option tries again.
  const absl::Cleanup release = [&entry] {
    const MutexLock lock(registry_mutex);
    entry.evaluator = nullptr;
    registry_mutex.WakeAll();
  };
  const Scope no_overrides;
  const UserCodeScope scope(UserCodeScope::Reads::kNormal);
  auto definition = std::make_unique<Definition>();
  Value default_value;
  entry.handle.evaluate(*definition, default_value);
  absl::Status status = CompleteDefinition(entry, *definition, default_value);

  const MutexLock lock(registry_mutex);
  status.Update(CheckAliasesLocked(*definition));
  if (!status.ok()) return CannotDefine(entry.name, entry.handle.site, status);
  entry.SetDefinition(std::move(definition));
  if (!entry.definition().aliases.empty()) AssignNamesLocked(entry, &entry);
  return status;
}

// Returns the next entry from `index` on that has no definition, or null.
Entry* NextUnevaluated(size_t& index) {
  const MutexLock lock(registry_mutex);
  Registry& registry = GetRegistry();
  const std::vector<Entry*>& entries = registry.entries;
  while (registry.evaluated < entries.size() &&
         entries[registry.evaluated]->has_definition()) {
    ++registry.evaluated;
  }
  for (index = std::max(index, registry.evaluated); index < entries.size();
       ++index) {
    if (!entries[index]->has_definition()) return entries[index++];
  }
  return nullptr;
}

}  // namespace

void Evaluate(Entry& entry) {
  DieUnlessOk(EvaluateIfPossible(entry));
  if (entry.has_definition()) return;
  DieUnlessOk(CannotDefine(entry.name, entry.handle.site,
                           absl::InvalidArgumentError(
                               "its default or spec reads the option itself")));
}

void EvaluateAll() {
  size_t index = 0;
  while (Entry* entry = NextUnevaluated(index)) {
    DieUnlessOk(EvaluateIfPossible(*entry));
  }
}

absl::Status CompleteDefinition(Entry& entry, Definition& definition,
                                const Value& default_value) {
  Domain& domain = definition.domain;
  domain.type = &entry.type;
  domain.name = entry.name;
  if (domain.check) {
    domain.check = [&domain,
                    check = std::move(domain.check)](const Value& value) {
      const absl::Status status = check(value);
      return status.ok() ? status : HideSecrets(status, {{&domain, &value}});
    };
  }

  const std::optional<std::string>& env = definition.env;
  if (env.has_value() &&
      env->find_first_of(std::string_view("=\0", 2)) != std::string::npos) {
    return absl::InvalidArgumentError(
        Cat(QuoteName(*env), " cannot name a variable"));
  }
  if (env != "") {
    definition.variables.push_back(env ? *env
                                       : absl::AsciiStrToUpper(entry.name));
    for (const std::string& alias : definition.aliases) {
      definition.variables.push_back(absl::AsciiStrToUpper(alias));
    }
  }

  absl::Status status = CompleteDomain(domain, default_value);
  if (!status.ok()) return status;
  Origin origin = {kFromDefault, {}, entry.handle.site};
  absl::StatusOr<Value> value = ValidateOption(domain, Input::Of(default_value),
                                               origin, UserCheck::kSkip);
  if (!value.ok()) return value.status();
  definition.default_layer =
      entry.MakeLayer(std::move(origin), *std::move(value));
  return status;
}

absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason) {
  if (reason.ok()) return reason;
  return About(Cat("cannot define ", QuoteName(name), " at ", ToString(site)),
               reason);
}

KNOBS_INTERNAL_END
