// One thread's stack of overrides, and what its reads have cached. Only that
// thread touches them, but a signal handler may read a scalar at any point.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/base/optimization.h"
#include "knobs/internal/handle.h"

// Guards and scopes are local variables that unlink themselves, sometimes in a
// call that g++ cannot see into.
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

KNOBS_INTERNAL_BEGIN

// Data that a thread writes while it reads is given whole cache lines.
inline constexpr size_t kCacheLine = 64;

struct Frame;
class LayerSet;
struct Lease;

// Where this thread last found an option's value, or null. It points at a Word
// for a scalar, and at a Lease for any other type.
using Shortcut = void*;

// What a thread caches for one option, besides the shortcut.
struct SlotCache {
  Lease* lease = nullptr;  // Holds the layer that this thread read last.
  Lease* spare = nullptr;  // Holds the process-wide layer under an override.

  // Chains the slots that may have a shortcut, so that clearing those does not
  // visit every slot. The chain ends in 0. A slot outside it has kNoSlot.
  uint32_t next_cached = kNoSlot;

  bool listed = false;  // Scratch space for VisibleOverrides.
};

// Keeps the compiler from moving a store across this point, where a signal
// handler would notice. It costs no instruction.
inline void SignalFence() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

// This has no destructor, so it works at any point of a thread's exit.
struct ThreadState {
  void ClearCache() {
    fingerprint_version = 0;
    if (first_cached == 0) return;
    BeginEdit();
    for (uint32_t slot = std::exchange(first_cached, 0); slot != 0;
         slot = std::exchange(slots[slot].next_cached, kNoSlot)) {
      shortcuts[slot] = nullptr;
    }
    EndEdit();
  }

  // Between these calls, a read in a signal handler sets no shortcut.
  void BeginEdit() {
    editing = true;
    SignalFence();
  }
  void EndEdit() {
    SignalFence();
    editing = false;
  }

  // The top of the override stack. The stack is this one pointer, and every
  // member below is a cache of what the stack and the registry hold.
  Frame* top = nullptr;

  // Two tables, indexed by slot.
  Shortcut* shortcuts = nullptr;
  SlotCache* slots = nullptr;
  uint32_t slot_count = 0;
  uint32_t first_cached = 0;
  bool editing = false;

  // `fingerprint` is current while this equals the global fingerprint_version.
  // Any change to the stack sets it to 0, which the global never is.
  uint64_t fingerprint_version = 0;
  uint64_t fingerprint = 0;
};

// In C++17, `thread_local` would test for an initialiser at every use.
extern __thread ThreadState this_thread;

// Makes this thread's tables reach `slot`, and every scalar's slot. A read of a
// scalar may not allocate, so guards and scopes call this for it.
void GrowTables(uint32_t slot);
inline bool TablesReach(uint32_t slot) {
  // The size is a power of two, so one comparison serves for both slots.
  return (slot | last_scalar_slot.load(std::memory_order_relaxed)) <
         this_thread.slot_count;
}

// Grows whenever Fingerprint() may have changed on every thread.
extern std::atomic<uint64_t> fingerprint_version;

// One item of the override stack: a Guard, a Scope or, with slot 0, a bookmark
// that lookups pass over.
struct Frame {
  Frame() = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  bool is_scope() const { return slot == kNoSlot; }

  void Link(uint32_t index) {
    slot = index;
    below = this_thread.top;
    SignalFence();
    this_thread.top = this;
    SignalFence();
  }
  void Unlink() {
    if (ABSL_PREDICT_TRUE(this_thread.top == this)) {
      this_thread.top = below;
    } else {
      UnlinkOutOfOrder();
    }
    SignalFence();
  }

  // This is fatal if the frame is on another thread's stack.
  void UnlinkOutOfOrder();

  Frame* below;  // Points at this frame once the leak check has unlinked it.
  uint32_t slot;
};

// Overrides one option.
struct Guard : Frame {
  void Push(Entry& option, uint32_t index, Word bits, CallSite where) {
    entry = &option;
    word = bits;
    site.file = where.file;
    site.line = where.line;
    Link(index);
    ClearShortcut(index);
  }
  void Pop() {
    Unlink();
    ClearShortcut(slot);
  }
  static void ClearShortcut(uint32_t index) {
    ThreadState& thread = this_thread;
    if (index < thread.slot_count) thread.shortcuts[index] = nullptr;
    thread.fingerprint_version = 0;
    SignalFence();
  }

  Entry* entry;
  Word word;
  CallSite site;
};

// Hides every frame below it, and gives the overrides in `layers` instead.
struct Scope : Frame {
  explicit Scope(const LayerSet* overrides = nullptr) : layers(overrides) {
    if (overrides != nullptr && ABSL_PREDICT_FALSE(!TablesReach(0)))
      GrowTables(0);
    Link(kNoSlot);
    this_thread.ClearCache();
  }
  ~Scope() {
    Unlink();
    this_thread.ClearCache();
  }

  const LayerSet* layers;  // Null if there are none.
};

KNOBS_INTERNAL_END

#pragma GCC diagnostic pop
