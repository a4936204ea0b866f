#include "flags/catalog.h"

#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

std::vector<ListedFlag> ListFlags(Listing listing) {
  std::vector<ListedFlag> flags;
  for (Entry* entry : AllEntries()) {
    flags.push_back({entry->name, IsBool(entry->type), entry->hidden(), entry});
  }
  for (const BuiltinFlag& flag : kBuiltinFlags) flags.push_back({flag.name});
  if (listing == Listing::kKnobsFlags) return flags;
  for (const ProgramFlag& flag : ProgramFlag::All()) {
    if (GetRegistry().names.Find(flag.name()) != nullptr) continue;
    flags.push_back({flag.name(), IsBool(flag.type()), flag.help_is_stripped(),
                     nullptr, flag});
  }
  return flags;
}

KNOBS_INTERNAL_END
