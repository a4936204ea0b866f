// Starts a guard. Every function here aborts if the override is refused.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/frames.h"

KNOBS_INTERNAL_BEGIN

// Validates a scalar without allocating, and returns the option's slot.
uint32_t ValidateGuard(const Handle& handle, Word bits, CallSite site);

// Pushes a guard on a scalar.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline void PushWord(Guard& guard,
                                                  const Handle& handle,
                                                  Word bits, CallSite site) {
  uint32_t slot = handle.guard_slot.load(std::memory_order_acquire);
  ThreadState& thread = ThisThread();
  if (ABSL_PREDICT_FALSE(!TablesReach(thread, slot)) ||
      ABSL_PREDICT_FALSE(bits - handle.guard_low > handle.guard_span)) {
    slot = ValidateGuard(handle, bits, {site.file, site.line});
  }
  guard.Push(thread, *handle.entry.load(std::memory_order_relaxed), slot, bits,
             site);
}

// Pushes a guard on a value of any type. Unless the value is a scalar, the
// caller must keep the result for as long as the guard lives.
LayerPtr PushValue(Guard& guard, const Handle& handle, const Value& value,
                   CallSite site);

// PushValue for an option of type std::string, with no copy of `text`.
LayerPtr PushText(Guard& guard, const Handle& handle, std::string_view text,
                  CallSite site);

// Picks one of those two for an option of type `T`, which is no scalar.
template <typename T, typename V>
LayerPtr PushObject(Guard& guard, const Handle& handle, const V& value,
                    CallSite site) {
  if constexpr (std::is_same_v<T, std::string> &&
                std::is_convertible_v<const V&, std::string_view>) {
    bool is_null = false;
    if constexpr (std::is_pointer_v<V>) is_null = value == nullptr;
    if (!is_null) return PushText(guard, handle, value, site);
  }
  return PushValue(guard, handle, internal::Encode(value), site);
}

KNOBS_INTERNAL_END
