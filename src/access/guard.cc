#include "knobs/internal/guard.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "access/overrides.h"
#include "base/platform.h"
#include "knobs/internal/registration.h"
#include "thread/read_cache.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A thread keeps no longer text than this for its next guard.
constexpr size_t kLongestReused = 256;

// True if a guard on a std::string option may keep its layer for the next, and
// if such a guard needs no validation.
bool MayReuse(const Entry& entry, std::string_view text) {
  const Domain& domain = entry.domain();
  const auto is_text = [&](const Choice& choice) {
    return choice.name == text;
  };
  return text.size() <= kLongestReused && !domain.check &&
         entry.definition().inputs.empty() &&
         (domain.choices.empty() || absl::c_any_of(domain.choices, is_text));
}

[[gnu::noinline]] std::shared_ptr<Layer> PushNewLayer(Guard& guard,
                                                      Entry& entry,
                                                      const Value& value,
                                                      CallSite site) {
  absl::StatusOr<Value> valid = ValidateOverride(entry, Input::Of(value), site);
  DieUnlessOk(valid.status());
  auto layer =
      std::make_shared<Layer>(entry, entry.type, OriginAt(kFromOverride, site),
                              *std::move(valid), absl::OkStatus());
  ReachSlot(entry.published.slot());
  guard.Push(this_thread, entry, entry.published.slot(), layer->word, site);
  return layer;
}

[[gnu::noinline]] LayerPtr PushNewText(Guard& guard, Entry& entry,
                                       std::string_view text, CallSite site) {
  std::shared_ptr<Layer> layer = PushNewLayer(guard, entry, Value(text), site);
  if (MayReuse(entry, text) && layer->origin.site.file != nullptr)
    this_thread.slots[guard.slot].reusable = layer;
  return layer;
}

}  // namespace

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
  return PushNewLayer(guard, EntryOf(handle), value, site);
}

[[gnu::noinline, gnu::flatten]] LayerPtr PushText(Guard& guard,
                                                  const Handle& handle,
                                                  std::string_view text,
                                                  CallSite site) {
  Entry& entry = EntryOf(handle);
  ThreadState& thread = this_thread;
  const uint32_t slot = entry.published.slot();
  Layer* idle =
      TablesReach(thread, slot) ? IdleLayer(thread.slots[slot]) : nullptr;
  if (idle != nullptr && MayReuse(entry, text) &&
      (site.file == idle->origin.site.file || StaysLoaded(site.file))) {
    // This acquires the count, so it follows other threads' use of the layer.
    LayerPtr shared = idle->shared_from_this();
    idle->Overwrite(text, site);
    guard.Push(thread, entry, slot, idle->word, site);
    return shared;
  }
  return PushNewText(guard, entry, text, site);
}

KNOBS_INTERNAL_END
