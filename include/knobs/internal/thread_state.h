// One thread's overrides. Only that thread touches them.

#ifndef KNOBS_INTERNAL_THREAD_STATE_H_
#define KNOBS_INTERNAL_THREAD_STATE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/call_site.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/value.h"

// Guards and scopes live on the stack and unlink themselves, at times in a call
// that g++ cannot see into.
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

namespace knobs::internal {

// What a thread writes as it reads has whole cache lines to itself.
inline constexpr size_t kCacheLine = 64;

struct Box;
struct Guard;
struct Lease;
struct OverrideSet;
struct Scope;

// One override, held by a guard or a context.
struct Overlay {
  Word word;
  CallSite site;
};

// What a read has found for one option, or null: for a scalar the Word that
// this thread sees, and for any other type its Lease.
using Shortcut = void*;

struct Slot {
  Guard* guard = nullptr;  // The newest live guard.
  Lease* lease = nullptr;  // The box that this thread read last.
  Lease* spare = nullptr;  // So that overrides do not evict the process's box.

  // Chains the slots whose shortcut may be set, so that forgetting them costs
  // no more than finding them did. The chain ends in 0; kNotReady is off it.
  uint32_t found_before = kNotReady;
};

// Has no destructor, so it can be used at any point of a thread's exit.
struct ThreadState {
  // For a change of scope, which may change every value.
  void ForgetReads() {
    fingerprint_version = 0;
    for (uint32_t slot = std::exchange(last_found, 0); slot != 0;
         slot = std::exchange(slots[slot].found_before, kNotReady)) {
      shortcuts[slot] = nullptr;
    }
  }

  // Two tables, indexed by slot.
  Shortcut* shortcuts = nullptr;
  Slot* slots = nullptr;
  uint32_t slot_count = 0;
  uint32_t last_found = 0;

  Scope* scope = nullptr;  // The newest live scope.
  uint64_t epoch = 0;  // Grows with each scope, to date guards against them.

  // `fingerprint` holds for this `marked_version`. Any change of overrides
  // writes 0, which is no version.
  uint64_t fingerprint_version = 0;
  uint64_t fingerprint = 0;
};

extern constinit thread_local ThreadState this_thread;

// Grows whenever Fingerprint() may have changed on every thread.
extern constinit std::atomic<uint64_t> marked_version;

struct Guard : Overlay {
  Guard() = default;
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  // The thread's tables must reach `index`.
  void Link(uint32_t index, Word value, CallSite where) {
    ThreadState& thread = this_thread;
    word = value;
    site.file = where.file;
    site.line = where.line;
    slot = index;
    epoch = thread.epoch;
    older = std::exchange(thread.slots[index].guard, this);
    thread.shortcuts[index] = nullptr;
    thread.fingerprint_version = 0;
  }

  void Unlink() {
    ThreadState& thread = this_thread;
    const uint32_t index = slot;
    if (ABSL_PREDICT_TRUE(index < thread.slot_count) &&
        ABSL_PREDICT_TRUE(thread.slots[index].guard == this)) {
      thread.slots[index].guard = older;
      thread.shortcuts[index] = nullptr;
    } else {
      UnlinkOutOfOrder();
    }
    thread.fingerprint_version = 0;
  }

  // Fatal if the guard is another thread's.
  void UnlinkOutOfOrder();

  Guard* older;  // On the same option.
  uint64_t epoch;
  uint32_t slot;  // kNotReady once the leak check has unlinked the guard.
};

// While it lives, shows `overrides` and hides older guards and scopes.
struct Scope {
  using Table = std::span<const Overlay* const>;  // Indexed by slot.

  explicit Scope(const OverrideSet* set = nullptr, Table set_table = {})
      : overrides(set),
        table(set_table),
        older(this_thread.scope),
        epoch(++this_thread.epoch) {
    this_thread.scope = this;
    this_thread.ForgetReads();
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  ~Scope() {
    ThreadState& thread = this_thread;
    thread.ForgetReads();
    if (ABSL_PREDICT_TRUE(thread.scope == this)) {
      thread.scope = older;
    } else {
      UnlinkOutOfOrder();
    }
  }

  // Fatal if the scope is another thread's.
  void UnlinkOutOfOrder();

  const OverrideSet* overrides;
  Table table;
  Scope* older;
  uint64_t epoch;  // 0 once the leak check has unlinked the scope.
};

// Check `value` for an override and make room for it on this thread. Fatal if
// it is refused. The first allocates nothing and returns the slot.
uint32_t AdmitWord(Entry& entry, Word value, CallSite site);
std::shared_ptr<const Box> LinkValue(Guard& guard, Entry& entry,
                                     const Value& value, CallSite site);

ABSL_ATTRIBUTE_ALWAYS_INLINE inline void LinkWord(Guard& guard,
                                                  const Handle& handle,
                                                  Word value, CallSite site) {
  uint32_t slot = handle.guard_slot.load(std::memory_order_acquire);
  if (ABSL_PREDICT_FALSE(slot >= this_thread.slot_count) ||
      ABSL_PREDICT_FALSE(value - handle.guard_low > handle.guard_span)) {
    slot = AdmitWord(handle.entry(), value, {site.file, site.line});
  }
  guard.Link(slot, value, site);
}

}  // namespace knobs::internal

#pragma GCC diagnostic pop

#endif  // KNOBS_INTERNAL_THREAD_STATE_H_
