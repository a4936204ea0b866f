// One thread's overrides. Only that thread touches them.

#ifndef KNOBS_INTERNAL_THREAD_STATE_H_
#define KNOBS_INTERNAL_THREAD_STATE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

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

struct Box;
struct Guard;
struct Lease;
struct OverrideSet;
struct Scope;

// One override, held by a guard or a context.
struct Overlay {
  Cell* cell;
  Word word;
  CallSite site;
};

struct Slot {
  Guard* guard = nullptr;  // The newest live guard.
  Lease* lease = nullptr;  // The box that this thread read last.
};

// Has no destructor, so it can be used at any point of a thread's exit.
struct ThreadState {
  Slot* slots = nullptr;
  uint32_t slot_count = 0;
  Scope* scope = nullptr;  // The newest live scope.
  uint64_t epoch = 0;  // Grows with each scope, to date guards against them.

  // `fingerprint` holds for this version of the marked options. Any change of
  // overrides writes 0, which is no version.
  uint64_t fingerprint_version = 0;
  uint64_t fingerprint = 0;
};

extern constinit thread_local ThreadState this_thread;

struct Guard : Overlay {
  Guard() = default;
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  // The thread's table must reach `index`.
  void Link(Cell& option, uint32_t index, Word value, CallSite where) {
    ThreadState& thread = this_thread;
    cell = &option;
    word = value;
    site = where;
    slot = index;
    epoch = thread.epoch;
    older = thread.slots[index].guard;
    thread.slots[index].guard = this;
    thread.fingerprint_version = 0;
  }

  void Unlink() {
    ThreadState& thread = this_thread;
    thread.fingerprint_version = 0;
    if (ABSL_PREDICT_TRUE(slot < thread.slot_count &&
                          thread.slots[slot].guard == this)) {
      thread.slots[slot].guard = older;
    } else {
      UnlinkOutOfOrder();
    }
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
    this_thread.fingerprint_version = 0;
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  ~Scope() {
    ThreadState& thread = this_thread;
    thread.fingerprint_version = 0;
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

// The override that this thread sees in `slot`, or null.
inline const Overlay* FindOverride(uint32_t slot) {
  const ThreadState& thread = this_thread;
  const Guard* guard =
      slot < thread.slot_count ? thread.slots[slot].guard : nullptr;
  const Scope* scope = thread.scope;
  if (scope == nullptr || (guard != nullptr && guard->epoch >= scope->epoch)) {
    return guard;
  }
  return slot < scope->table.size() ? scope->table[slot] : nullptr;
}

// Check `value` for an override and make room for it on this thread. Fatal if
// it is refused. The first allocates nothing and returns the slot.
uint32_t AdmitWord(Cell& cell, Word value, CallSite site);
std::shared_ptr<const Box> LinkValue(Guard& guard, Cell& cell,
                                     const Value& value, CallSite site);

ABSL_ATTRIBUTE_ALWAYS_INLINE inline void LinkWord(Guard& guard, Cell& cell,
                                                  Word value, CallSite site) {
  uint32_t slot = cell.guard_slot.load(std::memory_order_acquire);
  if (ABSL_PREDICT_FALSE(slot >= this_thread.slot_count ||
                         value - cell.guard_low > cell.guard_span)) {
    slot = AdmitWord(cell, value, site);
  }
  guard.Link(cell, slot, value, site);
}

}  // namespace knobs::internal

#pragma GCC diagnostic pop

#endif  // KNOBS_INTERNAL_THREAD_STATE_H_
