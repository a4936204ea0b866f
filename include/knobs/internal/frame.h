// One item of an override stack, which is a linked list through the guards and
// scopes themselves.

#pragma once

#include <cstdint>

#include "knobs/internal/thread_state.h"

// Guards and scopes are local variables that unlink themselves, sometimes in a
// call that g++ cannot see into.
#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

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
  // its own pointer to this frame.
  Frame* Abandon();

  Frame* below;  // Points at this frame once it is abandoned.

  // Every override that is in force while this frame is the top. A scope
  // borrows the set, and has null for none. Any other frame has null until
  // CaptureOverrides gives it a set, which it then owns a reference to.
  const LayerSet* layers;

  uint32_t slot;
};

KNOBS_INTERNAL_END

#pragma GCC diagnostic pop
