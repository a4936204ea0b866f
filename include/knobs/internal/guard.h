// Starts a guard. Every function here aborts if the override is refused.

#pragma once

#include <atomic>
#include <cstdint>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/thread_state.h"

KNOBS_INTERNAL_BEGIN

// Validates a scalar without allocating, and returns the option's slot.
uint32_t ValidateGuard(const Handle& handle, Word bits, CallSite site);

// Pushes a guard on a scalar.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline void PushWord(Guard& guard,
                                                  const Handle& handle,
                                                  Word bits, CallSite site) {
  uint32_t slot = handle.guard_slot.load(std::memory_order_acquire);
  if (ABSL_PREDICT_FALSE(!TablesReach(slot)) ||
      ABSL_PREDICT_FALSE(bits - handle.guard_low > handle.guard_span)) {
    slot = ValidateGuard(handle, bits, {site.file, site.line});
  }
  guard.Push(*handle.entry.load(std::memory_order_relaxed), slot, bits, site);
}

// Pushes a guard on a value of any type. Unless the value is a scalar, the
// caller must keep the result for as long as the guard lives.
LayerPtr PushValue(Guard& guard, const Handle& handle, const Value& value,
                   CallSite site);

KNOBS_INTERNAL_END
