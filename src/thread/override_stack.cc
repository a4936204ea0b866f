#include "thread/override_stack.h"

#include <string>
#include <utility>

#include "base/errors.h"
#include "base/libraries.h"
#include "base/thread_exit.h"
#include "knobs/internal/task.h"

KNOBS_INTERNAL_BEGIN
namespace {

// How many movable guards have ended away from their stacks, in all and when
// this thread last unlinked such guards.
std::atomic<uint64_t> ended_elsewhere{0};
thread_local uint64_t ended_at_last_sweep = 0;

// Unlinks the movable guards that have ended, or else all of them.
void Sweep(bool all) {
  std::vector<std::shared_ptr<void>> garbage;
  const MutexLock lock(registry_mutex);  // The stack may be a task's.
  for (Frame** link = &ThisThread().top; *link != nullptr;) {
    Frame& frame = **link;
    if (AsMovable(frame) == nullptr || (!all && IsLiveGuard(frame))) {
      link = &frame.below;
    } else {
      *link = frame.below;
      SignalFence();
      frame.Abandon(garbage);
    }
  }
  ThisThread().ClearCache();
}

void SweepAll() { Sweep(/*all=*/true); }

}  // namespace

std::vector<LayerPtr> VisibleOverrides(const Entry* only) {
  std::vector<LayerPtr> layers;
  const LayerSet* scoped =
      ForEachGuard(ThisThread().top, [&](const Guard& guard) {
        if (only == nullptr || guard.entry == only)
          layers.push_back(LayerOf(guard));
      });
  if (only == nullptr) {
    AppendLayers(scoped, layers);
  } else if (const auto* item = scoped ? scoped->Find(*only) : nullptr) {
    layers.push_back(item->ToLayer());
  }
  return layers;
}

MovableGuard* PushMovableGuard(LayerPtr layer) {
  AtThreadExit(&SweepAll);
  const uint64_t ended = ended_elsewhere.load();
  if (std::exchange(ended_at_last_sweep, ended) != ended) Sweep(/*all=*/false);
  auto* const guard = new MovableGuard;
  Entry& entry = layer->entry;
  guard->layer = std::move(layer);
  guard->Push(ThisThread(), entry, entry.published.slot(), guard->layer->word,
              {});
  return guard;
}

void EndGuard::operator()(MovableGuard* guard) const {
  EndMovableGuard(guard);
  guard->Release();
}

void EndMovableGuard(MovableGuard* guard) {
  if (guard->ended.load(std::memory_order_relaxed)) return;
  guard->ended.store(true, std::memory_order_release);
  ThreadState& thread = ThisThread();
  if (RemoveFromStack(*guard, thread.top, thread.task != nullptr)) {
    thread.fingerprint_version = 0;
    guard->owners.fetch_sub(1, std::memory_order_relaxed);
  } else {
    ++ended_elsewhere;
    ++fingerprint_version;
  }
}

Frame* Frame::Abandon(std::vector<std::shared_ptr<void>>& garbage) {
  DropCapture();
  if (AsMovable(*this) != nullptr) {
    garbage.emplace_back(static_cast<MovableGuard*>(this),
                         [](MovableGuard* guard) { guard->Release(); });
  }
  return std::exchange(below, this);
}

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
  ThreadState& thread = ThisThread();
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

// Returns a set of the `count` guards from `top` down to `end`, over `below`.
ABSL_ATTRIBUTE_ALWAYS_INLINE static inline LayerSetPtr Capture(
    Frame& top, const Frame* end, size_t count, const LayerSet* below,
    bool has_movable) {
  const auto add_guards = [&](LayerSet& set) {
    for (const Frame* at = &top; at != end; at = at->below) {
      if (has_movable ? !IsLiveGuard(*at) : at->slot == 0) continue;
      const auto& guard = static_cast<const Guard&>(*at);
      Entry& entry = *guard.entry;
      // A layer copies a place in a plugin, which the set may outlive.
      LayerPtr layer;
      if (has_movable || !IsScalar(entry.type) || !StaysLoaded(guard.site.file))
        layer = has_movable ? LayerOf(guard)
                            : entry.LayerAt(guard.word, guard.site);
      set.Add(entry, guard.word, guard.site, std::move(layer));
    }
  };
  const LayerSet* set = LayerSet::Over(
      below, count, /*references=*/has_movable ? 1 : 2, add_guards);
  if (!has_movable) top.layers = set;
  return LayerSetPtr(set);
}

ABSL_ATTRIBUTE_NOINLINE static LayerSetPtr CaptureSlowly(Frame& top,
                                                         const Frame* end,
                                                         size_t count,
                                                         bool has_movable) {
  const LayerSet* below = end != nullptr ? end->layers : nullptr;
  if (count == 0 && below == nullptr) return {};
  return Capture(top, end, count, below, has_movable);
}

KNOBS_INTERNAL_FLATTEN LayerSetPtr CaptureIn(Frame& top) {
  // A frame that has a set stands for all that are beneath it.
  size_t count = 0;
  bool has_movable = false;
  const Frame* end = &top;
  for (; end && !end->layers && !end->is_scope(); end = end->below) {
    if (end->slot != 0) ++count;
    has_movable |= AsMovable(*end) != nullptr;
  }
  if (end != nullptr || count == 0 || has_movable)
    return CaptureSlowly(top, end, count, has_movable);
  return Capture(top, nullptr, count, nullptr, /*has_movable=*/false);
}

KNOBS_INTERNAL_END
