#include "value/merge.h"

#include <string>
#include <unordered_map>
#include <utility>

#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

Value MergeMaps(const Value& lower, const Value& upper) {
  Value merged = Value::Map();
  ItemReader olds(lower);
  const Value* old = olds.Next();
  for (ItemReader items(upper); const Value* item = items.Next();) {
    for (; old != nullptr && olds.key() <= items.key(); old = olds.Next()) {
      if (olds.key() != items.key()) merged.Append(*old, olds.key());
    }
    merged.Append(*item, items.key());
  }
  for (; old != nullptr; old = olds.Next()) merged.Append(*old, olds.key());
  return merged;
}

// An item's last sign counts. One that is in the list already keeps its place.
Value MergeLists(const Domain& domain, const Value& lower, const Value& upper) {
  std::unordered_map<std::string, Mark> due;
  for (ItemReader items(upper); const Value* item = items.Next();)
    due[ToText(domain, *item)] = item->mark;
  Value merged = Value::List();
  for (const Value* list : {&lower, &upper}) {
    for (ItemReader items(*list); const Value* item = items.Next();) {
      Mark& mark = due[ToText(domain, *item)];
      if (mark == Mark::kRemoved || (list == &upper && mark != Mark::kAdded))
        continue;
      mark = Mark::kNone;
      Value plain = *item;
      plain.mark = Mark::kNone;
      merged.Append(plain);
    }
  }
  return merged;
}

}  // namespace

Value Merge(const Domain& domain, Value lower, const Value& upper) {
  if (!IsEdit(upper)) return upper;
  if (upper.kind == Kind::kMap) {
    Value merged = MergeMaps(lower, upper);
    merged.mark = lower.mark;
    return merged;
  }
  if (!IsEdit(lower)) return MergeLists(domain, lower, upper);
  for (ItemReader items(upper); const Value* item = items.Next();)
    lower.Append(*item);
  return lower;
}

// Merging is associative. In pairs, it takes no quadratic time.
Value MergeAll(const Domain& domain, std::vector<Value> values) {
  for (size_t step = 1; step < values.size(); step *= 2) {
    for (size_t i = 0; i + step < values.size(); i += 2 * step) {
      const Value upper = std::move(values[i + step]);
      values[i] = Merge(domain, std::move(values[i]), upper);
    }
  }
  return std::move(values.front());
}

KNOBS_INTERNAL_END
