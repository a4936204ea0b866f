#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

Registry& GetRegistry() {
  static auto* const registry = new Registry;
  return *registry;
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
