#include "knobs/internal/guard_and_scope.h"

#include <string>

#include "base/platform.h"
#include "knobs/internal/task.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN
namespace {

ABSL_ATTRIBUTE_NOINLINE void DieOfWrongThread(const Frame& frame) {
  std::string subject = "a ScopedContext";
  if (!frame.is_scope()) {
    const auto& guard = static_cast<const Guard&>(frame);
    subject =
        Cat(guard.entry->name, ": the override at ", ToString(guard.site));
  }
  Fatal(Cat(
      subject,
      " ended on another thread; carry overrides with knobs::Bind, or "
      "run every step of a coroutine or fiber in its knobs::TaskOverrides"));
}

}  // namespace

ABSL_ATTRIBUTE_NOINLINE void Unlink(Frame& frame) {
  ThreadState& thread = this_thread;
  const bool in_slice = thread.task != nullptr;
  if (!RemoveFromStack(frame, thread.top, in_slice) &&
      !(in_slice && RemoveFromStack(frame, thread.own_top, false)) &&
      !RemoveFromItsTask(frame)) {
    DieOfWrongThread(frame);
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
