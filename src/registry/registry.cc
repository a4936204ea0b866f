#include "registry/registry.h"

#include <algorithm>
#include <utility>

#include "platform.h"
#include "registry/definition.h"
#include "value/nearest.h"
#include "value/text.h"

namespace knobs::internal {

constinit std::atomic<Registry*> the_registry{nullptr};
alignas(kCacheLine) constinit std::atomic<uint64_t> marked_version{1};

Registry& MakeRegistry() {
  auto fresh = std::make_unique<Registry>();
  Registry* first = nullptr;
  return the_registry.compare_exchange_strong(first, fresh.get())
             ? *fresh.release()
             : *first;
}

std::vector<Entry*> AllEntries() {
  const RegistryLock lock;
  DescribeAll();
  std::vector<Entry*> entries = GetRegistry().entries;
  std::erase_if(entries, [](const Entry* entry) {
    return entry->retired || entry->phase != Entry::Phase::kDescribed;
  });
  return entries;
}

std::vector<Entry*> EntriesByName() {
  std::vector<Entry*> entries = AllEntries();
  // With the names beside them, so that comparing visits no entry.
  std::vector<std::pair<std::string_view, Entry*>> named;
  named.reserve(entries.size());
  for (Entry* entry : entries) named.emplace_back(entry->name, entry);
  std::sort(named.begin(), named.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = named[i].second;
  return entries;
}

std::vector<std::string_view> OptionNames() {
  std::vector<std::string_view> names;
  for (const Entry* entry : AllEntries()) names.push_back(entry->name);
  return names;
}

Name* FindName(std::string_view text, Case match) {
  const NameTable& names = GetRegistry().names;
  if (Name* name = names.Find(text)) return name;
  const RegistryLock lock;
  DescribeAll();  // Aliases are part of the spec.
  return match == Case::kAny ? names.FindIgnoringCase(text) : names.Find(text);
}

Entry& Use(Name& name) {
  Entry& entry = *name.entry.load(std::memory_order_acquire);
  EnsureDescribed(entry);
  if (entry.name.data() != name.text.data()) WarnOfAlias(name.text, entry);
  return entry;
}

void WarnOfAlias(std::string_view alias, const Entry& entry) {
  Name* name = GetRegistry().names.Find(alias);
  if (name != nullptr && !name->alias_warned.load() &&
      !name->alias_warned.exchange(true)) {
    Warn(Cat(alias, " is an old name; use ", entry.name));
  }
}

absl::StatusOr<Entry*> FindEntry(std::string_view text) {
  if (Name* name = FindName(text)) return &Use(*name);
  return UnknownOption(text, OptionNames());
}

absl::Status UnknownOption(std::string_view text,
                           const std::vector<std::string_view>& known) {
  return absl::NotFoundError(
      Cat("unknown option ", QuoteName(text), DidYouMean(text, known)));
}

uint32_t AssignSlot(Entry& entry) {
  if (const uint32_t slot = entry.slot.load()) return slot;
  const RegistryLock lock;
  if (entry.slot == 0) {
    entry.slot = ++GetRegistry().slots;
    entry.Publish();
  }
  return entry.slot;
}

std::string_view NameOf(const Entry& entry) { return entry.name; }

}  // namespace knobs::internal
