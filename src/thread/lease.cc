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
  if (source != nullptr) {
    Slot& mine = ReachSlot(slot);
    const Word wanted = LoadWord(*source);
    if (!Holds(mine.lease, wanted) &&
        (Holds(mine.spare, wanted) ||
         Holds(mine.lease, LoadWord(entry.word)))) {
      std::swap(mine.lease, mine.spare);
    }
    if (Holds(mine.lease, wanted)) {
      mine.lease->AddView();
      return *mine.lease;
    }
  }
  BoxPtr box = source == nullptr       ? Resolve(entry)
               : source == &entry.word ? entry.CopyCurrent()
                                       : entry.BoxOf(*source);
  Lease*& lease = ReachSlot(slot).lease;  // Resolve may have moved the table.

  // With no view left, no other thread can reach the lease.
  Lease* viewed = nullptr;
  if (lease == nullptr ||
      lease->opened - lease->closed +
              lease->shared.load(std::memory_order_acquire) !=
          Lease::kOwned) {
    viewed = std::exchange(lease, new Lease);
  }
  Lease& renewed = *lease;
  renewed.word = box->word;
  renewed.object = box->object;
  renewed.box.swap(box);
  renewed.AddView();

  // Last, as the old value's destructor is the user's code and may read.
  if (viewed != nullptr) viewed->Disown();
  return renewed;
}

}  // namespace knobs::internal
