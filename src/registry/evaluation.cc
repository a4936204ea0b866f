#include "registry/evaluation.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/platform.h"
#include "registry/completion.h"
#include "registry/macro_text.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "registry/user_code.h"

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
  if (!entry.evaluation().WaitUntilFree() || Current(entry) != old)
    return false;
  entry.evaluation().Take();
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
  Arguments arguments = {&definition, &default_value};
  entry.handle.evaluate(arguments);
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
  const auto& [env, aliases, deprecated, group, tags] = old.texts();
  next.SetTexts(env, aliases, deprecated, group, tags);
  next.mutability = old.mutability;
  next.in_fingerprint = old.in_fingerprint;
  next.repeatable = old.repeatable;
  next.domain.choices = old.domain.choices;
  next.domain.secret = old.domain.secret;
}

absl::Status EvaluateIfPossible(Entry& entry, const Definition* old = nullptr) {
  if (!Claim(entry, old)) return absl::OkStatus();
  // If the user's code throws, the next use of the option tries again.
  const absl::Cleanup release = [&entry] {
    const MutexLock lock(registry_mutex);
    Published::EndPause();
    entry.evaluation().Release();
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
  if (!entry.texts().aliases.empty()) AssignNamesLocked(entry, &entry);
  if (!entry.definition().inputs.empty())
    GetRegistry().computed.push_back(&entry);
  if (entry.domain().secret) GetRegistry().secrets.push_back(&entry);
  return status;
}

// Returns the next entry from `index` on that has no definition, or null.
Entry* NextUnevaluated(size_t& index) {
  const MutexLock lock(registry_mutex);
  Registry& registry = GetRegistry();
  const std::deque<Entry*>& entries = registry.entries;
  for (auto at = entries.begin() + static_cast<ptrdiff_t>(registry.evaluated);
       at != entries.end() && (*at)->has_definition(); ++at) {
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

KNOBS_INTERNAL_END
