#include "core/lookup.h"

#include <algorithm>
#include <unordered_map>

#include "base/errors.h"
#include "base/typos.h"
#include "core/evaluation.h"
#include "core/naming.h"
#include "core/secrets.h"

KNOBS_INTERNAL_BEGIN

std::vector<Entry*> AllEntries() {
  EvaluateAll();
  const MutexLock lock(registry_mutex);
  std::vector<Entry*> entries;
  entries.reserve(EntriesLocked().size());
  for (Entry* entry : EntriesLocked()) {
    if (entry->evaluated() && !entry->retired()) entries.push_back(entry);
  }
  return entries;
}

std::vector<Entry*> EntriesByName(std::vector<Entry*> entries) {
  // Options tend to be defined in runs of sorted names, which a merge sort is
  // quick on. std::stable_sort draws a warning from clang 19 with libstdc++ 12.
  std::vector<Entry*> merged(entries.size());
  const auto at = [&](size_t i) {
    return entries.data() + std::min(i, entries.size());
  };
  for (size_t run = 1; run < entries.size(); run *= 2, entries.swap(merged)) {
    for (size_t i = 0; i < entries.size(); i += 2 * run) {
      std::merge(at(i), at(i + run), at(i + run), at(i + 2 * run), &merged[i],
                 [](Entry* a, Entry* b) { return a->name < b->name; });
    }
  }
  return entries;
}

const Name* FindName(std::string_view name) { return Names().FindName(name); }

Entry* FindRegistered(std::string_view name, Case match) {
  Entry* entry = Names().Find(name);
  if (entry != nullptr || match == Case::kExact) return entry;
  return Names().FindIgnoringCase(name);
}

std::vector<const Name*> NamesFrom(size_t index) {
  const MutexLock lock(registry_mutex);
  const std::deque<Name>& all = Names().all();
  std::vector<const Name*> names;
  for (; index < all.size(); ++index) names.push_back(&all[index]);
  return names;
}

// An option's aliases are unknown until it is evaluated. A macro may hide them,
// but most show in its digest, which saves evaluating every option.
Entry* FindEntry(std::string_view name, Case match) {
  Entry* entry = Names().Find(name);
  for (const auto learn_names : {&EvaluateOtherNames, &EvaluateAll}) {
    if (entry != nullptr) break;
    learn_names();
    entry = FindRegistered(name, match);
  }
  if (entry != nullptr) EvaluateOnce(*entry);
  return entry;
}

// Only a program whose keys are in camelCase pays for this index.
static Entry* FindByCamelKeyLocked(std::string_view path)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const index =
      new std::unordered_multimap<std::string, const Name*>;
  const std::deque<Name>& all = Names().all();
  while (index->size() < all.size())
    index->emplace(LettersOf(all[index->size()].text), &all[index->size()]);
  const Name* found = nullptr;
  for (auto [at, end] = index->equal_range(LettersOf(path)); at != end; ++at) {
    const Name* name = at->second;
    if (name->entry.load() != nullptr && KeyMatches(path, name->text) &&
        (found == nullptr || name->text < found->text))
      found = name;
  }
  return found != nullptr ? found->entry.load() : nullptr;
}

Entry* FindByKeyLocked(std::string_view path) {
  Entry* entry = FindRegistered(NameOfKey(path), Case::kAny);
  return entry != nullptr || !HasCapital(path) ? entry
                                               : FindByCamelKeyLocked(path);
}

Entry* FindRegisteredByKey(std::string_view path) {
  const MutexLock lock(registry_mutex);
  return FindByKeyLocked(path);
}

Entry* FindByKey(std::string_view path) {
  Entry* entry = FindEntry(NameOfKey(path), Case::kAny);
  if (entry != nullptr || !HasCapital(path)) return entry;
  const MutexLock lock(registry_mutex);
  return FindByCamelKeyLocked(path);
}

absl::StatusOr<Entry*> UseEntry(std::string_view name) {
  if (Entry* entry = FindEntry(name)) {
    WarnIfAlias(*entry, name);
    return entry;
  }
  return NoSuchOption(name);
}

Entry* FindAdopted(std::string_view name) {
  Entry* entry = Names().Find(name);
  return entry != nullptr && entry->adoption != nullptr ? entry : nullptr;
}

Entry* FindOptionOfFlag(std::string_view name) {
  Entry* entry = FindRegistered(name);
  return entry != nullptr && HasFlag(*entry, name) ? entry : nullptr;
}

absl::Status NoSuchOption(std::string_view name, bool may_be_secret) {
  std::vector<std::string_view> names;
  {
    const MutexLock lock(registry_mutex);
    for (const Entry* entry : EntriesLocked()) {
      if (!entry->retired() && !entry->spec().hidden)
        names.emplace_back(entry->name);
    }
  }
  if (may_be_secret && DidYouMean(name, names).empty()) {
    return NotFound(
        "unknown option, not shown because it may belong to the secret before "
        "it; check its indent");
  }
  return NotFound(Cat("unknown option ", QuoteName(WithoutSecret(name)),
                      DidYouMean(name, names)));
}

KNOBS_INTERNAL_END
