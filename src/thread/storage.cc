#include "thread/storage.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "knobs/internal/read.h"
#include "platform.h"

namespace knobs::internal {

constinit thread_local ThreadState this_thread;

namespace {

constexpr uint32_t kFewestSlots = 32;

constinit thread_local ThreadStorage* storage = nullptr;

// A read from a later destructor makes new storage, and so a new call of this.
void FreeStorage() {
  const auto& slots = storage->slots;
  if (std::any_of(slots.begin(), slots.end(),
                  [](const Slot& slot) { return slot.guard != nullptr; })) {
    return AtThreadExit(&FreeStorage);  // Another cleanup may yet end it.
  }
  const std::unique_ptr<ThreadStorage> freed(std::exchange(storage, nullptr));
  this_thread.shortcuts = nullptr;
  this_thread.last_found = 0;
  this_thread.slots = nullptr;
  this_thread.slot_count = 0;
  for (const Slot& slot : freed->slots) {
    if (slot.lease != nullptr) slot.lease->Disown();
    if (slot.spare != nullptr) slot.spare->Disown();
  }
}

}  // namespace

ThreadStorage& GetThreadStorage() {
  if (storage == nullptr) {
    storage = new ThreadStorage;
    AtThreadExit(&FreeStorage);
  }
  return *storage;
}

void GrowTables(uint32_t index) {
  const uint32_t count = std::max(kFewestSlots, std::bit_ceil(index + 1));
  ThreadStorage& tables = GetThreadStorage();
  tables.shortcuts.resize(count);
  tables.slots.resize(count);
  this_thread.shortcuts = tables.shortcuts.data();
  this_thread.slots = tables.slots.data();
  this_thread.slot_count = count;
}

}  // namespace knobs::internal
