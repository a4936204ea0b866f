#include "knobs/internal/guard.h"

#include <utility>

#include "access/overrides.h"
#include "base/platform.h"
#include "knobs/internal/registration.h"
#include "thread/read_cache.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

uint32_t ValidateGuard(const Handle& handle, Word bits, CallSite site) {
  Entry& entry = EntryOf(handle);
  DieUnlessOk(
      ValidateOverride(entry, Input::Of(ToValue(entry.type, bits)), site)
          .status());
  ReachSlot(entry.published.slot());
  return entry.published.slot();
}

LayerPtr PushValue(Guard& guard, const Handle& handle, const Value& value,
                   CallSite site) {
  Entry& entry = EntryOf(handle);
  absl::StatusOr<Value> valid = ValidateOverride(entry, Input::Of(value), site);
  DieUnlessOk(valid.status());
  LayerPtr layer =
      entry.MakeLayer(OriginAt(kFromOverride, site), *std::move(valid));
  ReachSlot(entry.published.slot());
  guard.Push(entry, entry.published.slot(), layer->word, site);
  return layer;
}

KNOBS_INTERNAL_END
