#include "registry/registry.h"

#include "base/platform.h"

KNOBS_INTERNAL_BEGIN

Registry& GetRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

void WarnOnce(const std::string& message) {
  {
    const MutexLock lock(registry_mutex);
    if (!GetRegistry().warnings.insert(message).second) return;
  }
  Warn(message);
}

void AssignNamesLocked(const Entry& entry, Entry* owner) {
  NameTable& names = GetRegistry().names;
  names.Assign(entry.name, owner);
  if (!entry.has_definition()) return;
  for (const std::string& alias : entry.definition().aliases) {
    names.Assign(alias, owner);
  }
}

KNOBS_INTERNAL_END
