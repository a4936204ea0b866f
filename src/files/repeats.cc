#include "files/repeats.h"

#include <set>
#include <utility>

#include "base/text.h"
#include "knobs/internal/support.h"
#include "value/format.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN
namespace {

// For a map, only its keys count.
bool LosesItems(const Domain& domain, const Value& before, const Value& after) {
  const auto identity = [&](const ItemReader& items, const Value& item) {
    return IsList(*domain.type) ? ToText(domain.Inside(""), item)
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

void Repeats::Add(const Domain& domain, Value value,
                  absl::FunctionRef<std::string()> origin) {
  if (values_.empty() || IsEdit(value))
    return values_.push_back(std::move(value));
  if (domain.spec->repeatable && values_[0].has_items()) {
    for (ItemReader more(value); const Value* item = more.Next();)
      values_[0].Append(*item, more.key());
    return;
  }
  const Value earlier = Finish(domain);
  if (!warned_ && HasItems(*domain.type) &&
      LosesItems(domain, earlier, value)) {
    warned_ = true;
    Warn(Cat(origin(), " gives ", domain.name, " again, so ",
             DisplayBriefly(domain, earlier),
             " is lost; give all of the items in one flag, with commas "
             "between them"));
  }
  values_.push_back(std::move(value));
}

Value Repeats::Finish(const Domain& domain) {
  return MergeAll(domain, std::exchange(values_, {}));
}

KNOBS_INTERNAL_END
