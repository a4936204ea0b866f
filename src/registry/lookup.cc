#include "registry/lookup.h"

#include <algorithm>

#include "base/suggestions.h"
#include "registry/evaluation.h"
#include "registry/naming.h"
#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

std::vector<Entry*> AllEntries() {
  EvaluateAll();
  const MutexLock lock(registry_mutex);
  std::vector<Entry*> entries;
  entries.reserve(GetRegistry().entries.size());
  for (Entry* entry : GetRegistry().entries) {
    if (entry->in_use()) entries.push_back(entry);
  }
  return entries;
}

std::vector<Entry*> EntriesByName(std::vector<Entry*> entries) {
  std::sort(entries.begin(), entries.end(),
            [](const Entry* a, const Entry* b) { return a->name < b->name; });
  return entries;
}

Entry* FindEntry(std::string_view name, Case match) {
  const NameTable& names = GetRegistry().names;
  Entry* entry = names.Find(name);
  const auto look_again = [&] {
    const MutexLock lock(registry_mutex);
    entry =
        match == Case::kAny ? names.FindIgnoringCase(name) : names.Find(name);
  };
  // An option's aliases are unknown until it is evaluated. A macro may hide
  // them, but most show in its text, which saves evaluating every option.
  if (entry == nullptr) {
    EvaluateOptionsWithAliases();
    look_again();
  }
  if (entry == nullptr) {
    EvaluateAll();
    look_again();
  }
  if (entry != nullptr) EvaluateOnce(*entry);
  return entry;
}

Entry* FindByKey(std::string_view path) {
  return FindEntry(NameOfKey(path), Case::kAny);
}

absl::StatusOr<Entry*> UseEntry(std::string_view name) {
  if (Entry* entry = FindEntry(name)) {
    WarnIfAlias(*entry, name);
    return entry;
  }
  return NoSuchOption(name);
}

Entry* FindAdopted(std::string_view name) {
  Entry* entry = GetRegistry().names.Find(name);
  return entry != nullptr && entry->adoption != nullptr ? entry : nullptr;
}

absl::Status NoSuchOption(std::string_view name) {
  std::vector<std::string_view> names;
  {
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : GetRegistry().entries) {
      const bool hidden = entry->has_definition() && entry->hidden();
      if (!entry->state().retired && !hidden) names.emplace_back(entry->name);
    }
  }
  return UnknownOption(name, names);
}

KNOBS_INTERNAL_END
