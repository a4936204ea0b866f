// The override stack of one coroutine or fiber.

#pragma once

#include <atomic>
#include <utility>

#include "knobs/internal/frames.h"
#include "knobs/internal/layer_set.h"

KNOBS_INTERNAL_BEGIN

// A task is the bottom frame of its own stack. So a guard that ends between two
// slices can find its task, on any thread.
struct Task : Frame {
  explicit Task(LayerSetPtr first) : start(std::move(first)) {
    below = nullptr;
    layers = start.get();
    slot = kTaskSlot;
  }
  ~Task();  // Waits for other threads, and abandons the frames that are left.

  LayerSetPtr start;

  // The top of the stack. This is out of date while the stack is in force.
  Frame* top = this;

  // The thread that is in a slice of the task, or that is ending one of its
  // guards or destroying it. Only that thread may touch the stack.
  std::atomic<const ThreadState*> runner{nullptr};

  bool delete_after_slice = false;
};

// Puts a task's stack in force on this thread, in place of the one that was.
// Slices must end in the reverse order of their start, and on the same thread.
class Slice {
 public:
  explicit Slice(Task* task);
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice();

 private:
  Task* task_;
  Task* outer_;
  bool is_outermost_;  // Among the slices of `task_`.
};

// Takes a frame out of the stack that starts at `top`, which this thread must
// be free to touch. Returns false if the frame is not there. `needs_lock` is
// true for a task's stack, unless the caller holds the registry's lock.
bool RemoveFromStack(Frame& frame, Frame*& top, bool needs_lock);

// Takes a frame out of its task's stack, which must not be in force on this
// thread. Returns false if the frame is in some thread's own stack.
bool RemoveFromItsTask(Frame& frame);

// Deletes a task now, or once this thread's slices of it have ended.
struct DeleteTask {
  void operator()(Task* task) const;
};

KNOBS_INTERNAL_END
