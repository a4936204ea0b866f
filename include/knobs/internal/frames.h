// The frames of an override stack, which is an intrusive linked list through
// the guards and scopes themselves.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/base/optimization.h"
#include "knobs/internal/layer_set.h"
#include "knobs/internal/this_thread.h"
#include "knobs/internal/thread_state.h"

// Guards and scopes are local variables that unlink themselves, sometimes in a
// call that g++ cannot see into.
KNOBS_INTERNAL_BEGIN_SELF_LINKING
KNOBS_INTERNAL_BEGIN

// A frame is a Guard, a Scope, the Task at the bottom of a stack or,
// with slot 0, a bookmark that lookups pass over.
struct Frame {
  static constexpr uint32_t kScopeSlot = kNoSlot;
  static constexpr uint32_t kTaskSlot = kNoSlot - 1;

  Frame() = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  // A task is a scope too.
  bool is_scope() const { return slot >= kTaskSlot; }

  void Link(ThreadState& thread, uint32_t index, const LayerSet* overrides) {
    slot = index;
    layers = overrides;
    below = thread.top;
    SignalFence();
    thread.top = this;
    SignalFence();
  }

  // Releases the set that CaptureOverrides gave this frame, if any.
  void DropCapture();

  // Makes Unlink do nothing, and returns the frame below. The caller must drop
  // its own pointer to this frame, and `garbage` once it holds no lock.
  Frame* Abandon(std::vector<std::shared_ptr<void>>& garbage);

  Frame* below;  // Points at this frame once it is abandoned.

  // Every override that is in force while this frame is the top. A scope
  // borrows the set, and has null for none. Any other frame has null until
  // CaptureOverrides gives it a set, which it then owns a reference to.
  const LayerSet* layers;

  uint32_t slot;
};

// Takes a frame out of any place in this thread's own stack or in a task's.
// This is fatal if the frame is in another thread's own stack.
void Unlink(Frame& frame);

// Overrides one option.
struct Guard : Frame {
  // The thread's tables must reach `index`.
  void Push(ThreadState& thread, Entry& option, uint32_t index, Word bits,
            CallSite where) {
    CachedPointer* const table = thread.pointers;
    entry = &option;
    word = bits;
    site.file = where.file;
    site.line = where.line;
    Link(thread, index, nullptr);
    table[index] = nullptr;
    SignalFence();
  }
  void Pop() {
    ThreadState& thread = ThisThread();
    CachedPointer* const table = thread.pointers;
    const uint32_t index = slot;
    if (ABSL_PREDICT_FALSE(thread.top != this) ||
        ABSL_PREDICT_FALSE(layers != nullptr) ||
        ABSL_PREDICT_FALSE(thread.fingerprint_top == this) ||
        ABSL_PREDICT_FALSE(index >= SizeOf(table))) {
      return Unlink(*this);
    }
    thread.top = below;
    SignalFence();
    table[index] = nullptr;
    SignalFence();
  }

  Entry* entry;
  Word word;
  CallSite site;  // The file is null only in a MovableGuard.
};

// The guard of an AnyOverride, which is on the heap.
struct MovableGuard;
struct EndGuard {
  void operator()(MovableGuard* guard) const;
};

// Hides every frame below it, and gives the overrides in `layers` instead.
struct Scope : Frame {
  explicit Scope(const LayerSet* overrides = nullptr) {
    ThreadState& thread = ThisThread();
    if (overrides != nullptr && ABSL_PREDICT_FALSE(!TablesReach(thread, 0)))
      GrowTables(0);
    Link(thread, kScopeSlot, overrides);
    thread.ClearCache();
  }
  ~Scope() {
    ThreadState& thread = ThisThread();
    if (ABSL_PREDICT_TRUE(thread.top == this)) {
      thread.top = below;
      SignalFence();
      thread.ClearCache();
    } else {
      Unlink(*this);
    }
  }
};

// The slow path of CaptureOverrides, for a `top` that is no scope.
LayerSetPtr CaptureIn(Frame& top);

// Returns null if there are no overrides. The top frame keeps the set, so a
// second call only adds a reference.
inline LayerSetPtr CaptureOverrides() {
  Frame* top = ThisThread().top;
  if (top == nullptr) return {};
  const LayerSet* layers = top->layers;
  if (ABSL_PREDICT_FALSE(layers == nullptr))
    return top->is_scope() ? LayerSetPtr() : CaptureIn(*top);
  layers->Retain();
  return LayerSetPtr(layers);
}

KNOBS_INTERNAL_END
KNOBS_INTERNAL_END_SELF_LINKING
