#include "flags/repeated_flags.h"

#include <set>
#include <utility>

#include "base/platform.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// For a map, only its keys count.
bool LosesItems(const Domain& domain, const Value& before, const Value& after) {
  const auto identity = [&](const ItemReader& items, const Value& item) {
    return IsList(*domain.type) ? ToText(domain, item)
                                : std::string(items.key());
  };
  std::set<std::string> kept;
  for (ItemReader items(after); const Value* item = items.Next();)
    kept.insert(identity(items, *item));
  for (ItemReader items(before); const Value* item = items.Next();) {
    if (kept.count(identity(items, *item)) == 0) return true;
  }
  return false;
}

}  // namespace

void RepeatedFlags::Add(Entry& entry, Value items, Origin origin) {
  Given& given =
      by_id_.try_emplace(entry.id, Given{&entry, {}, &origin.kind, ""})
          .first->second;
  const Domain& domain = entry.domain();
  if (entry.spec().repeatable && given.items.has_items()) {
    for (ItemReader more(items); const Value* item = more.Next();)
      given.items.Append(*item, more.key());
  } else {
    if (!given.warned && given.items.has_items() &&
        LosesItems(domain, given.items, items)) {
      given.warned = true;
      Warn(Cat(origin.ToString(), " gives ", entry.name, " again, so ",
               DisplayBriefly(domain, given.items),
               " is lost; give all of the items in one flag, with commas "
               "between them"));
    }
    given.items = std::move(items);
  }
  given.origin = std::move(origin.name);
}

void RepeatedFlags::Propose(Proposal& proposal) {
  for (const auto& [id, given] : by_id_) {
    proposal.Put(*given.entry, Input::Of(given.items),
                 {*given.kind, given.origin});
  }
}

KNOBS_INTERNAL_END
