// An option as inline code sees it. docs/architecture.md gives the reason for
// each memory order.

#pragma once

#include <atomic>
#include <cstdint>

#include "knobs/internal/basics.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

// This slot is past the end of every thread's tables, so a read or guard that
// is given it takes the slow path.
inline constexpr uint32_t kNoSlot = UINT32_MAX;

// So is this one, but it tells the slow path that a guard needs only the
// option's check, and for a string its choices.
inline constexpr uint32_t kCheckSlot = kNoSlot - 1;

// The highest slot of any scalar.
KNOBS_INTERNAL_EXPORTED extern std::atomic<uint32_t> last_scalar_slot;

// In `Handle::word`, the lowest 2^32 signed words are markers, not values. A
// marker sends the reader to the thread's table, at the slot in its low half. A
// value that looks like a marker, as -0.0 does, is read through the entry.
constexpr Word MarkerFor(uint32_t slot) { return (Word{1} << 63U) | slot; }
constexpr bool IsMarker(Word bits) {
  return static_cast<int64_t>(bits) <= static_cast<int64_t>(MarkerFor(kNoSlot));
}

// One pointer type must serve for an override's word and for the process-wide
// word, so both are plain Words. These functions make the access atomic.
inline Word LoadWord(const Word& from) { return KNOBS_INTERNAL_LOAD(from); }
inline void StoreWord(Word& to, Word bits) { KNOBS_INTERNAL_STORE(to, bits); }

// The contents of an Option. Each shared library may have its own handle for an
// option, and they all lead to one Entry.
struct Handle {
  // These are constants. Config::Define leaves the last three zero.
  const Type* type;
  CallSite site;
  const char* name;
  uint64_t digest;               // Tells two definitions apart.
  void (*evaluate)(Arguments&);  // Calls Fill.

  // The registry writes the rest under its lock.
  mutable std::atomic<Entry*> entry{nullptr};
  mutable const Handle* next = nullptr;  // The entry's next handle.

  // A scalar's value while that is the same on every thread, or else a marker.
  mutable std::atomic<Word> word{MarkerFor(kNoSlot)};

  // Where the process-wide value is. For an overridden scalar this is its word,
  // for a thread that has neither overrides nor a table, or null if the read
  // must take the slow path. For any other type it is the Layer.
  mutable std::atomic<const void*> global{nullptr};

  // Unless `guard_slot` is kNoSlot, the words from `guard_low` to `guard_low +
  // guard_span` are within a scalar's bounds and choices. If it is the option's
  // slot, a guard on one of them needs no call.
  mutable std::atomic<uint32_t> guard_slot{kNoSlot};
  mutable Word guard_low = 0;
  mutable Word guard_span = 0;
};

KNOBS_INTERNAL_END
