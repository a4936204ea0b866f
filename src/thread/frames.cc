#include "knobs/internal/frames.h"

#include <string>
#include <utility>

#include "base/errors.h"
#include "knobs/internal/layer_set.h"
#include "knobs/internal/task.h"
#include "option/entry.h"
#include "thread/override_stack.h"

KNOBS_INTERNAL_BEGIN

// The guards and scopes still own every layer in the set, so this runs no
// destructor of the user's.
void Frame::DropCapture() {
  if (!is_scope() && layers != nullptr)
    std::exchange(layers, nullptr)->Release();
}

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
    thread.pointers[frame.slot] = nullptr;
    thread.fingerprint_top = nullptr;
    thread.fingerprint_version = 0;
  } else {
    thread.ClearCache();
  }
  SignalFence();
}

[[gnu::flatten]] LayerSetPtr CaptureIn(Frame& top) {
  size_t most = 0;
  bool may_keep = true;
  const LayerSet* scoped = ForEachGuard(&top, [&](const Guard& guard) {
    ++most;
    may_keep = may_keep && AsMovable(guard) == nullptr;
  });
  if (scoped != nullptr) most += scoped->size();
  if (most == 0) return {};
  LayerSet* set = LayerSet::New(most, /*references=*/may_keep ? 2 : 1);
  if (may_keep) top.layers = set;
  ForEachGuard(&top, [set](const Guard& guard) {
    Entry& entry = *guard.entry;
    // A layer copies a place in a plugin, which the set may outlive.
    const bool needs_layer =
        !IsScalar(entry.type) || !StaysLoaded(guard.site.file);
    set->Add(entry, guard.word, guard.site,
             needs_layer ? LayerOf(guard) : nullptr);
  });
  if (scoped != nullptr) {
    for (const LayerSet::Item& item : *scoped)
      set->Add(*item.entry, item.word, item.site, item.layer);
  }
  return LayerSetPtr(set);
}

KNOBS_INTERNAL_END
