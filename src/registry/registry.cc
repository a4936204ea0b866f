#include "registry/registry.h"

#include "base/platform.h"

KNOBS_INTERNAL_BEGIN

Registry& GetRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

void WarnOnce(const std::string& message, const std::string& key) {
  {
    const MutexLock lock(registry_mutex);
    if (!GetRegistry().warnings.insert(key.empty() ? message : key).second)
      return;
  }
  Warn(message);
}

[[gnu::flatten]] void AddHandleLocked(Entry& entry, const Handle& handle) {
  if (&handle == &entry.handle) {  // The entry is new.
    Registry& registry = GetRegistry();
    registry.entries.push_back(&entry);
    if (entry.has_definition() && entry.secret())
      registry.secrets.push_back(&entry);
    if (entry.adoption != nullptr) registry.adopted.push_back(&entry);
    AssignNamesLocked(entry, &entry);
    if (!entry.is_plain()) ++fingerprint_version;
  }
  // Register and PushWord take no lock. The first needs the names to be
  // assigned before this store, and the second needs this store before
  // `guard_slot`'s.
  handle.entry.store(&entry, std::memory_order_release);
  entry.published.AddHandle(handle);
}

void AssignNamesLocked(const Entry& entry, Entry* owner) {
  NameTable& names = GetRegistry().names;
  names.Assign(entry.name, owner);
  if (!entry.has_definition()) return;
  for (const std::string& alias : entry.texts().aliases) {
    names.Assign(alias, owner);
  }
}

KNOBS_INTERNAL_END
