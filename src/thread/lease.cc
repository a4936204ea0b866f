// The slow half of reading a string, list or class.

#include <atomic>
#include <cstdint>
#include <utility>

#include "knobs/internal/read.h"
#include "registry/entry.h"
#include "registry/registry.h"
#include "registry/resolve.h"
#include "thread/storage.h"

namespace knobs::internal {
namespace {

bool Holds(const Lease* lease, Word word) {
  return lease != nullptr && lease->word == word;
}

// With no view left, no other thread can reach the lease.
bool IsIdle(const Lease* lease) {
  return lease != nullptr &&
         lease->opened - lease->closed +
                 lease->shared.load(std::memory_order_acquire) ==
             Lease::kOwned;
}

}  // namespace

void Lease::AddShared(int64_t views) {
  if (shared.fetch_add(views, std::memory_order_acq_rel) + views == 0) {
    delete this;
  }
}

void Lease::Disown() {
  owner.store(nullptr, std::memory_order_relaxed);
  AddShared(opened - closed - kOwned);
}

Lease& OpenView(Entry& entry, Reach reach) {
  const uint32_t slot = AssignSlot(entry);
  const Word* source = FindSource(entry, reach);
  BoxPtr box = source == nullptr ? Resolve(entry) : nullptr;
  Slot& mine = ReachSlot(slot);

  const Word wanted = source == nullptr ? box->word : LoadWord(*source);
  if (!Holds(mine.lease, wanted) &&
      (Holds(mine.spare, wanted) || Holds(mine.lease, LoadWord(entry.word)))) {
    std::swap(mine.lease, mine.spare);
  }
  Lease* replaced = nullptr;
  if (!Holds(mine.lease, wanted)) {
    if (box == nullptr) {
      box = source == &entry.word ? entry.CopyCurrent() : entry.BoxOf(wanted);
    }
    if (!IsIdle(mine.lease)) replaced = std::exchange(mine.lease, new Lease);
    mine.lease->word = box->word;
    mine.lease->object = box->object;
    mine.lease->box.swap(box);
  }
  Lease& lease = *mine.lease;
  lease.source = source;
  lease.AddView();
  SetShortcut(slot,
              source != nullptr && reach == Reach::kThread ? &lease : nullptr);

  // Last, as the old value's destructor is the user's code and may read.
  if (replaced != nullptr) replaced->Disown();
  return lease;
}

}  // namespace knobs::internal
