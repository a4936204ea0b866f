#include "registry/resolve.h"

#include "knobs/internal/held.h"
#include "knobs/internal/read.h"
#include "knobs/internal/thread_state.h"
#include "platform.h"
#include "registry/environment.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "value/text.h"

namespace knobs::internal {
namespace {

bool IsReady(const Entry& entry) {
  return entry.read_slot.load(std::memory_order_acquire) != kNotReady;
}

const Overlay* OverrideWithin(const Entry& entry, Reach reach) {
  return reach == Reach::kThread ? FindOverride(entry.slot) : nullptr;
}

}  // namespace

BoxPtr Resolve(Entry& entry) {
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
    return {{Source::kOverride, ToString(overlay->site)},
            entry.BoxOf(overlay->word)};
  }
  if (!entry.state.layers.empty()) return entry.state.layers.back();
  return {entry.DefaultOrigin(), entry.default_box};
}

BoxPtr ReadBox(Entry& entry, Reach reach) {
  if (const Overlay* overlay = OverrideWithin(entry, reach)) {
    return entry.BoxOf(overlay->word);
  }
  return IsReady(entry) ? entry.CopyCurrent() : Resolve(entry);
}

Word ReadWordSlow(Cell& cell, Reach reach) {
  const Overlay* overlay = OverrideWithin(EntryOf(cell), reach);
  return overlay != nullptr ? overlay->word : Resolve(EntryOf(cell))->word;
}

void NoteRead(Cell& cell) {
  Entry& entry = EntryOf(cell);
  if (entry.about.mutability == Mutability::kStartup && !IsReady(entry) &&
      Hook::Quiet() == nullptr) {
    Resolve(entry);
  }
}

}  // namespace knobs::internal
