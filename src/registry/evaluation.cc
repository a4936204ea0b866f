#include "registry/evaluation.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "base/errors.h"
#include "base/platform.h"
#include "registry/macro_text.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "registry/secrets.h"
#include "registry/user_code.h"
#include "registry/validation.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns the option's definition, or null if it has none yet.
const Definition* Current(const Entry& entry) {
  return entry.has_definition() ? &entry.definition() : nullptr;
}

// Waits for any other thread that is evaluating the option. Returns true if
// this thread is to replace the definition `old`.
bool Claim(Entry& entry, const Definition* old) {
  const MutexLock lock(registry_mutex);
  if (!entry.evaluation.WaitUntilFree() || Current(entry) != old) return false;
  entry.evaluation.Take();
  Published::PauseDirectReads();
  return true;
}

// Runs the user's arguments, and records what they read. Returns the first
// error among the options that they read.
absl::Status RunArguments(Entry& entry, Definition& definition,
                          Value& default_value) {
  // In this order, a signal handler cannot leave a shortcut for the default.
  UserCodeScope scope(UserCodeScope::Reads::kForDefault);
  const Scope no_overrides;
  entry.handle.evaluate(definition, default_value);
  for (const Entry* input : scope.noted()) {
    LayerPtr seen = input->SeenByDefaults(input->CopyState());
    for (const LayerPtr& early : scope.early_inputs) {
      if (&early->entry == input) seen = early;
    }
    scope.error.Update(seen->error);
    definition.inputs.push_back(std::move(seen));
  }
  return scope.error;
}

// Names and choices may be in use by now, so a new definition cannot change
// them, nor anything else that decides how the option behaves.
void KeepBehaviour(const Definition& old, Definition& next) {
  next.SetTexts(old.env, old.aliases, old.deprecated);
  next.mutability = old.mutability;
  next.in_fingerprint = old.in_fingerprint;
  next.domain.choices = old.domain.choices;
  next.domain.secret = old.domain.secret;
}

absl::Status EvaluateIfPossible(Entry& entry, const Definition* old = nullptr) {
  if (!Claim(entry, old)) return absl::OkStatus();
  // If the user's code throws, the next use of the option tries again.
  const absl::Cleanup release = [&entry] {
    const MutexLock lock(registry_mutex);
    Published::EndPause();
    entry.evaluation.Release();
  };
  auto definition = std::make_unique<Definition>();
  Value default_value;
  const absl::Status bad_input =
      RunArguments(entry, *definition, default_value);
  if (old != nullptr) KeepBehaviour(*old, *definition);
  absl::Status status =
      CompleteDefinition(entry, *definition, default_value, bad_input);

  const MutexLock lock(registry_mutex);
  if (old == nullptr) status.Update(CheckAliasesLocked(*definition));
  if (!status.ok()) return CannotDefine(entry.name, entry.handle.site, status);
  entry.SetDefinition(std::move(definition));
  if (old != nullptr) return status;
  if (!entry.definition().aliases.empty()) AssignNamesLocked(entry, &entry);
  if (!entry.definition().inputs.empty())
    GetRegistry().computed.push_back(&entry);
  if (entry.domain().secret) GetRegistry().secrets.push_back(&entry);
  return status;
}

// Returns text such as ", with a = 1 from variable A".
std::string DescribeInputs(const Definition& definition) {
  std::string text;
  for (const LayerPtr& input : definition.inputs) {
    if (input->origin.kind.source == Source::kDefault) continue;
    text += Cat(text.empty() ? ", with " : ", ", input->entry.name, " = ",
                DisplayBriefly(input->entry.domain(), input->value), " from ",
                input->origin.ToString());
  }
  return text;
}

// A definition that read other options may be invalid because of a variable.
// Like a bad variable, that is not fatal until the option is read.
absl::Status CompleteDefault(Entry& entry, Definition& definition,
                             const Value& given,
                             const absl::Status& bad_input) {
  Domain& domain = definition.domain;
  const bool is_computed = !definition.inputs.empty();
  absl::Status error = CompleteBounds(domain);
  if (!error.ok()) {
    if (!is_computed) return error;
    domain.min = domain.max = nullptr;
    domain.check = [error](const Value& /*value*/) { return error; };
  }
  Origin origin = {kFromDefault, {}, entry.handle.site};
  absl::StatusOr<Value> value =
      error.ok()
          ? ValidateOption(domain, Input::Of(given), origin, UserCheck::kSkip)
          : About(entry.name, error);
  if (!value.ok()) {
    if (!is_computed) return value.status();
    error = Reword(value.status(),
                   Cat(value.status().message(), DescribeInputs(definition)));
    value = NearestValue(domain, given);
  }
  if (!bad_input.ok()) {
    error =
        About(Cat(entry.name, ": its default reads a bad value"), bad_input);
  }
  definition.default_layer =
      entry.MakeLayer(std::move(origin), *std::move(value), std::move(error));
  return absl::OkStatus();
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
  DieUnlessOk(CannotDefine(
      entry.name, entry.handle.site,
      InvalidArgument("its default or spec reads the option itself, "
                      "perhaps through another option's default or check")));
}

void EvaluateAll() {
  size_t index = 0;
  while (Entry* entry = NextUnevaluated(index)) {
    DieUnlessOk(EvaluateIfPossible(*entry));
  }
}

void EvaluateOptionsWithAliases() {
  std::vector<Entry*> found;
  size_t end = 0;
  {
    const MutexLock lock(registry_mutex);
    const Registry& registry = GetRegistry();
    for (end = registry.aliases_known; end < registry.entries.size(); ++end) {
      Entry* entry = registry.entries[end];
      if (!entry->has_definition() && SetsAliases(entry->handle.arguments)) {
        found.push_back(entry);
      }
    }
  }
  for (Entry* entry : found) DieUnlessOk(EvaluateIfPossible(*entry));
  const MutexLock lock(registry_mutex);
  GetRegistry().aliases_known = end;
}

void EvaluateAgain(Entry& entry, const Definition& outdated) {
  DieUnlessOk(EvaluateIfPossible(entry, &outdated));
}

absl::Status CompleteDefinition(Entry& entry, Definition& definition,
                                const Value& default_value,
                                const absl::Status& bad_input) {
  Domain& domain = definition.domain;
  domain.type = &entry.type;
  domain.name = entry.name;
  if (domain.check) {
    domain.check = [&entry, &domain,
                    check = std::move(domain.check)](const Value& value) {
      const absl::Status status = check(value);
      if (status.ok()) return absl::OkStatus();
      UserCodeScope::NoteRead(entry);  // The check was given its own value.
      return HideSecrets(status, {{domain, value}});
    };
  }

  const std::optional<std::string>& env = definition.env;
  if (env.has_value() &&
      env->find_first_of(std::string_view("=\0", 2)) != std::string::npos) {
    return InvalidArgument(Cat(QuoteName(*env), " cannot name a variable"));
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
  return CompleteDefault(entry, definition, default_value, bad_input);
}

absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason) {
  if (reason.ok()) return reason;
  return About(Cat("cannot define ", QuoteName(name), " at ", ToString(site)),
               reason);
}

KNOBS_INTERNAL_END
