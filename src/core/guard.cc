#include "knobs/internal/guard.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "core/overrides.h"
#include "knobs/internal/definition.h"
#include "thread/read_cache.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A thread keeps no longer text than this for its next guard.
constexpr size_t kLongestReused = 256;

// True if a guard on a std::string option may keep its layer for the next, and
// if such a guard needs no validation.
bool MayReuse(const Entry& entry, std::string_view text) {
  const Metadata& spec = entry.spec();
  const auto is_text = [&](const Choice& choice) {
    return choice.name == text;
  };
  return text.size() <= kLongestReused && !spec.check && !entry.derived() &&
         !entry.published.has_dependents() &&
         (spec.choices.empty() || absl::c_any_of(spec.choices, is_text));
}

Value ValidOrDie(Entry& entry, const Value& value, CallSite site) {
  absl::StatusOr<Value> valid =
      ValidateOverride(entry, Input::Of(value), {kFromOverride, {}, site});
  DieUnlessOk(valid.status());
  return *std::move(valid);
}

std::shared_ptr<Layer> PushNewLayer(Guard& guard, Entry& entry, Value&& valid,
                                    CallSite site) {
  auto layer =
      std::make_shared<Layer>(entry, entry.type, OriginAt(kFromOverride, site),
                              std::move(valid), absl::OkStatus());
  ReachSlot(entry.published.slot());
  guard.Push(this_thread, entry, entry.published.slot(), layer->word, site);
  return layer;
}

[[gnu::noinline]] LayerPtr PushNewText(Guard& guard, Entry& entry,
                                       std::string_view text, bool is_valid,
                                       CallSite site) {
  std::shared_ptr<Layer> layer = PushNewLayer(
      guard, entry,
      is_valid ? Value(text) : ValidOrDie(entry, Value(text), site), site);
  if (MayReuse(entry, text) && layer->origin.site.file != nullptr)
    this_thread.slots[guard.slot].reusable = layer;
  return layer;
}

}  // namespace

uint32_t ValidateGuard(const Handle& handle, Word bits, CallSite site) {
  Entry& entry = EntryOf(handle);
  ValidOrDie(entry, ToValue(entry.type, bits), site);
  ReachSlot(entry.published.slot());
  return entry.published.slot();
}

LayerPtr PushValue(Guard& guard, const Handle& handle, const Value& value,
                   CallSite site) {
  Entry& entry = EntryOf(handle);
  return PushNewLayer(guard, entry, ValidOrDie(entry, value, site), site);
}

[[gnu::noinline, gnu::flatten]] LayerPtr PushText(Guard& guard,
                                                  const Handle& handle,
                                                  std::string_view text,
                                                  CallSite site) {
  Entry& entry = EntryOf(handle);
  ThreadState& thread = this_thread;
  const uint32_t slot = entry.published.slot();
  // An earlier guard's layer shows that the option takes overrides.
  const bool is_valid = TablesReach(thread, slot) &&
                        thread.slots[slot].reusable != nullptr &&
                        MayReuse(entry, text);
  Layer* idle = is_valid ? IdleLayer(thread.slots[slot]) : nullptr;
  if (idle != nullptr &&
      (site.file == idle->origin.site.file || StaysLoaded(site.file))) {
    // This acquires the count, so it follows other threads' use of the layer.
    LayerPtr shared = idle->shared_from_this();
    idle->Overwrite(text, site);
    guard.Push(thread, entry, slot, idle->word, site);
    return shared;
  }
  return PushNewText(guard, entry, text, is_valid, site);
}

KNOBS_INTERNAL_END
