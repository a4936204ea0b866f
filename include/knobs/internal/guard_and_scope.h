// The two frames that put themselves on the stack in force, and take themselves
// off.

#pragma once

#include <cstdint>

#include "absl/base/optimization.h"
#include "knobs/internal/frame.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN

// Takes a frame out of any place in this thread's own stack or in a task's.
// This is fatal if the frame is in another thread's own stack.
void Unlink(Frame& frame);

// Overrides one option.
struct Guard : Frame {
  // The thread's tables must reach `index`.
  void Push(ThreadState& thread, Entry& option, uint32_t index, Word bits,
            CallSite where) {
    Shortcut* const table = thread.shortcuts;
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
    Shortcut* const table = thread.shortcuts;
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
  CallSite site;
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

KNOBS_INTERNAL_END
