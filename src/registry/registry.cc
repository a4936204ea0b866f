#include "registry/registry.h"

namespace knobs::internal {

Registry& GetRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

void BindNamesLocked(const Entry& entry, Entry* owner) {
  NameTable& names = GetRegistry().names;
  names.Bind(entry.name, owner);
  if (!entry.has_definition()) return;
  for (const std::string& alias : entry.definition().aliases) {
    names.Bind(alias, owner);
  }
}

}  // namespace knobs::internal
