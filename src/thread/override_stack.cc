#include "thread/override_stack.h"

#include <utility>

#include "base/platform.h"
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
  for (Frame** link = &this_thread.top; *link != nullptr;) {
    Frame& frame = **link;
    if (AsMovable(frame) == nullptr || (!all && IsLiveGuard(frame))) {
      link = &frame.below;
    } else {
      *link = frame.below;
      SignalFence();
      frame.Abandon(garbage);
    }
  }
  this_thread.ClearCache();
}

void SweepAll() { Sweep(/*all=*/true); }

}  // namespace

std::vector<LayerPtr> VisibleOverrides(const Entry* only) {
  std::vector<LayerPtr> layers;
  const LayerSet* scoped =
      ForEachGuard(this_thread.top, [&](const Guard& guard) {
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
  AtThreadExit<&SweepAll>();
  const uint64_t ended = ended_elsewhere.load();
  if (std::exchange(ended_at_last_sweep, ended) != ended) Sweep(/*all=*/false);
  auto* const guard = new MovableGuard;
  Entry& entry = layer->entry;
  guard->layer = std::move(layer);
  guard->Push(this_thread, entry, entry.published.slot(), guard->layer->word,
              {});
  return guard;
}

void EndGuard::operator()(MovableGuard* guard) const {
  guard->ended.store(true, std::memory_order_release);
  ThreadState& thread = this_thread;
  if (RemoveFromStack(*guard, thread.top, thread.task != nullptr)) {
    thread.fingerprint_version = 0;
    guard->owners.fetch_sub(1, std::memory_order_relaxed);
  } else {
    ++ended_elsewhere;
    ++fingerprint_version;
  }
  guard->Release();
}

Frame* Frame::Abandon(std::vector<std::shared_ptr<void>>& garbage) {
  DropCapture();
  if (AsMovable(*this) != nullptr) {
    garbage.emplace_back(static_cast<MovableGuard*>(this),
                         [](MovableGuard* guard) { guard->Release(); });
  }
  return std::exchange(below, this);
}

KNOBS_INTERNAL_END
