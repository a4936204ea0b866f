#include "flags/catalog.h"

#include "core/lookup.h"

KNOBS_INTERNAL_BEGIN

std::vector<ListedFlag> ListFlags(Listing listing) {
  std::vector<ListedFlag> flags;
  for (Entry* entry : AllEntries()) {
    flags.push_back({entry->name, IsBool(entry->type), entry->spec().hidden,
                     Access::Make<AnyOption>(entry)});
  }
  for (const BuiltinFlag& flag : kBuiltinFlags) flags.push_back({flag.name});
  if (listing == Listing::kKnobsFlags) return flags;
  for (const ProgramFlag& flag : ProgramFlag::All()) {
    if (FindRegistered(flag.name()) != nullptr) continue;
    flags.push_back({flag.name(), IsBool(flag.type()), flag.help_is_stripped(),
                     std::nullopt, flag});
  }
  return flags;
}

KNOBS_INTERNAL_END
