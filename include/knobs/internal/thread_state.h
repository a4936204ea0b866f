// One thread's stack of overrides, and what its reads have cached. Only that
// thread touches them, but a signal handler may read a scalar at any point.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "knobs/internal/handle.h"

KNOBS_INTERNAL_BEGIN

// Data that a thread writes while it reads is given whole cache lines.
inline constexpr size_t kCacheLine = 64;

struct Frame;
class LayerSet;
struct Lease;
struct ReadCache;
struct Task;
class UserCodeScope;
class WorkLock;

// Where this thread last found an option's value, or null. It points at a Word
// for a scalar, and at a Lease for any other type.
using CachedPointer = void*;

// The word before a table of cached pointers is the marker of the first slot
// past its end. So a read loads only one thread-local, and uses its marker as
// it is.
inline Word EndOf(const CachedPointer* table) {
  Word end = 0;
  std::memcpy(&end, reinterpret_cast<const char*>(table) - sizeof end,
              sizeof end);
  return end;
}
inline uint32_t SizeOf(const CachedPointer* table) {
  return static_cast<uint32_t>(EndOf(table));
}

// The multiplication drops the marker's top bit, which leaves its slot.
inline CachedPointer PointerAt(const CachedPointer* table, Word marker) {
  return *reinterpret_cast<const CachedPointer*>(
      reinterpret_cast<const char*>(table) + marker * sizeof(CachedPointer));
}

// The threads that have no table share the empty one at the end of these zeros.
alignas(kCacheLine) inline CachedPointer zeros[2];
inline constexpr CachedPointer* kNoTable = zeros + 2;

// What a thread caches for one option, besides the cached pointer.
struct SlotCache {
  Lease* lease = nullptr;  // Holds the layer that this thread read last.
  Lease* spare = nullptr;  // Holds the process-wide layer under an override.

  // The layers of a few of this thread's earlier guards, for its next ones.
  std::vector<std::shared_ptr<Layer>> reusable;

  // Chains the slots that may have a cached pointer, so that clearing those
  // does not visit every slot. The chain ends in 0. A slot outside it has
  // kNoSlot.
  uint32_t next_cached = kNoSlot;
};

// Keeps the compiler from moving a store across this point, where a signal
// handler would notice. It costs no instruction.
inline void SignalFence() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

// A thread, as the threads that wait for its WorkLocks see it. registry_mutex
// guards this.
struct LockHolder {
  const WorkLock* waiting_for = nullptr;
  bool has_deadline = false;
};

// This has no destructor, so it works at any point of a thread's exit. Other
// thread-locals may be gone by then, so all that a cleanup needs is here.
struct ThreadState {
  void ClearCache() {
    fingerprint_version = 0;
    if (first_cached == 0) return;
    BeginEdit();
    for (uint32_t slot = std::exchange(first_cached, 0); slot != 0;
         slot = std::exchange(slots[slot].next_cached, kNoSlot)) {
      pointers[slot] = nullptr;
    }
    EndEdit();
  }

  // Between these calls, a read in a signal handler sets no cached pointer.
  void BeginEdit() {
    editing = true;
    SignalFence();
  }
  void EndEdit() {
    SignalFence();
    editing = false;
  }

  // Runs the newest cleanup until none is left. Each may add others.
  void RunCleanups() {
    while (cleanup_count > 0) cleanups[--cleanup_count]();
  }

  uint32_t slot_count() const { return SizeOf(pointers); }

  // Two tables, indexed by slot. They cache what the stack and the registry
  // hold. The first must be the first member.
  CachedPointer* pointers = kNoTable;
  SlotCache* slots = nullptr;
  uint32_t first_cached = 0;
  bool editing = false;
  uint8_t cleanup_count = 0;

  // The top of the override stack that is in force. During a slice that is the
  // stack of `task`, and the thread's own waits in `own_top`.
  Frame* top = nullptr;
  Task* task = nullptr;
  Frame* own_top = nullptr;

  // `fingerprint` is current while these two equal `top` and the global
  // fingerprint_version. If that frame ends, or the stack changes beneath it,
  // the version becomes 0, which the global never is.
  const Frame* fingerprint_top = nullptr;
  uint64_t fingerprint_version = 0;
  uint64_t fingerprint = 0;

  UserCodeScope* user_code = nullptr;  // The innermost one.

  void* spare_set = nullptr;        // Memory for the next small LayerSet.
  ReadCache* read_cache = nullptr;  // Owns the tables.
  LockHolder lock_holder;

  // Room for each function that is ever given to AtThreadExit.
  void (*cleanups[3])() = {};
};

// Makes this thread's tables reach `slot`, and every scalar's slot. A read of a
// scalar may not allocate, so guards, scopes and slices call this for it.
void GrowTables(uint32_t slot);
inline bool TablesReach(const ThreadState& thread, uint32_t slot) {
  // The size is a power of two, so one comparison serves for both slots.
  return (slot | last_scalar_slot.load(std::memory_order_relaxed)) <
         thread.slot_count();
}

// Grows whenever Fingerprint() may have changed on every thread.
KNOBS_INTERNAL_EXPORTED extern std::atomic<uint64_t> fingerprint_version;

KNOBS_INTERNAL_END
