#include "registry/resolve.h"

#include "knobs/internal/held.h"
#include "knobs/internal/read.h"
#include "knobs/internal/thread_state.h"
#include "platform.h"
#include "registry/environment.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "thread/storage.h"
#include "value/text.h"
#include "value/type.h"

namespace knobs::internal {
namespace {

bool IsReady(const Entry& entry) {
  return entry.ready.load(std::memory_order_acquire);
}

}  // namespace

ABSL_ATTRIBUTE_NOINLINE BoxPtr Resolve(Entry& entry) {
  const RegistryLock lock;
  Load(entry);
  const absl::Status fault = entry.state.Fault();
  if (Hook* hook = Hook::Quiet()) {
    hook->fault.Update(fault);
  } else if (!fault.ok()) {
    Fatal(ToStd(fault.message()));
  } else if (entry.about.mutability == Mutability::kStartup) {
    entry.state.latched = true;
    entry.Publish();
  }
  return entry.ValueIn(entry.state);
}

absl::Status CheckReadable(Entry& entry) {
  return IsReady(entry) ? absl::OkStatus() : Peek(entry).fault;
}

Layer Peek(Entry& entry) {
  const RegistryLock lock;
  Load(entry);
  if (const Overlay* overlay = FindOverride(entry.slot)) {
    return entry.LayerOf(*overlay);
  }
  if (!entry.state.layers.empty()) return entry.state.layers.back();
  return {entry.DefaultOrigin(), entry.default_box};
}

const Word* FindSource(const Entry& entry, Reach reach) {
  const Overlay* overlay =
      reach == Reach::kThread ? FindOverride(entry.slot) : nullptr;
  if (overlay != nullptr) return &overlay->word;
  return IsReady(entry) ? &entry.word : nullptr;
}

BoxPtr ReadBox(Entry& entry) {
  if (IsScalar(*entry.type))
    return entry.BoxOf(ReadWord(entry, Reach::kThread));
  Lease& lease = OpenView(entry, Reach::kThread);
  BoxPtr box = lease.box;
  lease.DropView();
  return box;
}

Word ReadWord(Entry& entry, Reach reach) {
  const Word* source = FindSource(entry, reach);
  if (source == nullptr) return Resolve(entry)->word;
  const uint32_t slot = entry.slot;
  if (slot != 0 && reach == Reach::kThread) SetShortcut(slot, source);
  return LoadWord(*source);
}

[[gnu::flatten]] Word ReadWordSlow(const Handle& handle) {
  return ReadWord(handle.entry(), Reach::kThread);
}

bool ReadLatches(const Entry& entry) {
  return entry.about.mutability == Mutability::kStartup &&
         Hook::Quiet() == nullptr;
}

}  // namespace knobs::internal
