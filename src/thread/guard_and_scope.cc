#include "knobs/internal/guard_and_scope.h"

#include <string>

#include "base/platform.h"
#include "knobs/internal/task.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns false if `frame` is not in the stack that starts at `top`.
inline bool Remove(Frame& frame, Frame*& top) {
  Frame** link = &top;
  for (; *link != &frame; link = &(*link)->below) {
    if (*link == nullptr) return false;
    (*link)->DropCapture();  // It may have the overrides that are ending.
  }
  *link = frame.below;
  SignalFence();
  frame.DropCapture();
  return true;
}

ABSL_ATTRIBUTE_NOINLINE void RemoveFromItsTask(Frame& frame) {
  Frame* bottom = &frame;
  while (bottom->below != nullptr) bottom = bottom->below;
  if (bottom->slot == Frame::kTaskSlot) {
    const Slice slice(static_cast<Task*>(bottom));
    Remove(frame, this_thread.top);
    return;
  }
  std::string subject = "a ScopedContext";
  if (!frame.is_scope()) {
    const auto& guard = static_cast<const Guard&>(frame);
    subject =
        Cat(guard.entry->name, ": the override at ", ToString(guard.site));
  }
  Fatal(Cat(subject,
            " ended on another thread; carry overrides with knobs::Bind, or "
            "across a suspension with knobs::TaskOverrides"));
}

}  // namespace

ABSL_ATTRIBUTE_NOINLINE void Unlink(Frame& frame) {
  if (frame.below == &frame) return;
  ThreadState& thread = this_thread;
  if (!Remove(frame, thread.top) &&
      (thread.task == nullptr || !Remove(frame, thread.own_top))) {
    RemoveFromItsTask(frame);
  }
  if (frame.slot < thread.slot_count()) {
    thread.shortcuts[frame.slot] = nullptr;
    thread.fingerprint_top = nullptr;
    thread.fingerprint_version = 0;
  } else {
    thread.ClearCache();
  }
  SignalFence();
}

KNOBS_INTERNAL_END
