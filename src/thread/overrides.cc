#include "thread/overrides.h"

#include <atomic>
#include <cmath>
#include <limits>
#include <optional>

#include "platform.h"
#include "registry/definition.h"
#include "registry/environment.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "thread/storage.h"
#include "value/text.h"
#include "value/type.h"

namespace knobs::internal {
namespace {

// Finds a run of words that are all valid, so that guards on them need no call.
// Words wrap round, so a run of signed integers may start below zero.
std::optional<WordRun> FindValidRun(const Entry& entry) {
  const Domain& domain = entry.domain();
  const ItemType& item = *entry.type->item;
  if (!IsScalar(*entry.type) || domain.check) return std::nullopt;
  Word low = 0;
  Word high = UINT64_MAX;
  if (item.kind == Kind::kSigned || item.kind == Kind::kUnsigned) {
    low = domain.min ? domain.min->bits : ToWord(LowestOf(item));
    high = domain.max ? domain.max->bits : HighestOf(item);
  } else if (!domain.choices.empty()) {
    low = high = domain.choices.front().bits;
    while (IsChoice(domain, low - 1)) --low;
    while (IsChoice(domain, high + 1)) ++high;
  } else if (domain.min || domain.max) {
    // Floats from +0 up are ordered as their words are.
    const Value zero = Encode(0.0);
    const Value infinity = Encode(std::numeric_limits<double>::infinity());
    const Value& top = domain.max ? *domain.max : infinity;
    if (std::signbit(Decode<double>(top))) return std::nullopt;
    const bool from_zero =
        !domain.min || std::signbit(Decode<double>(*domain.min));
    low = ToWord(*entry.type, from_zero ? zero : *domain.min);
    high = ToWord(*entry.type, top);
  }
  return WordRun{low, high - low};
}

void MarkOverridden(Entry& entry) {
  GiveNotice(entry);
  if (entry.overridden.load(std::memory_order_acquire)) return;
  const RegistryLock lock;
  Load(entry);  // Or no read under the override would ever make it ready.
  if (entry.overridden) return;
  AssignSlot(entry);
  entry.overridden_before = GetRegistry().last_overridden;
  GetRegistry().last_overridden = &entry;
  entry.mirrored = false;
  entry.Publish();
  // Only now that every handle sends its readers to their tables.
  entry.valid_run = FindValidRun(entry);
  entry.Publish();
  entry.overridden.store(true, std::memory_order_release);
}

template <typename Node>
bool Remove(Node*& newest, const Node& node) {
  for (Node** link = &newest; *link != nullptr; link = &(*link)->older) {
    if (*link == &node) {
      *link = node.older;
      return true;
    }
  }
  return false;
}

BoxPtr AdmitOrDie(Entry& entry, const Value& value, CallSite site) {
  const absl::StatusOr<BoxPtr> box =
      AdmitOverride(entry, Input::Of(value), site);
  if (!box.ok()) Fatal(ToStd(box.status().message()));
  ReachSlot(entry.slot);
  return *box;
}

}  // namespace

absl::StatusOr<BoxPtr> AdmitOverride(Entry& entry, Input input, CallSite site) {
  EnsureDescribed(entry);
  const Origin origin = {Source::kOverride, ToString(site)};
  if (entry.about.mutability != Mutability::kScoped) {
    return absl::FailedPreconditionError(Cat(
        entry.name, ": allows no ", origin.ToString(), ": its mutability is ",
        entry.about.mutability == Mutability::kProcess ? "kProcess"
                                                       : "kStartup"));
  }
  absl::StatusOr<BoxPtr> box = AcceptAndCheck(entry, input, origin);
  if (box.ok()) MarkOverridden(entry);
  return box;
}

uint32_t AdmitWord(Entry& entry, Word value, CallSite site) {
  EnsureDescribed(entry);
  const Domain& domain = entry.domain();
  const Value given = ToValue(*entry.type, value);
  // The steps of AdmitOverride, without the allocations of its box and origin.
  if (entry.about.mutability != Mutability::kScoped ||
      !Input::Of(given).Accept(domain).ok()) {
    AdmitOrDie(entry, given, site);
  }
  const absl::Status status = RunCheck(entry, given);
  if (!status.ok()) {
    Fatal(ToStd(Refuse(entry, Input::Of(given),
                       {Source::kOverride, ToString(site)}, status)
                    .message()));
  }
  MarkOverridden(entry);
  ReachSlot(entry.slot);
  return entry.slot;
}

BoxPtr LinkValue(Guard& guard, Entry& entry, const Value& value,
                 CallSite site) {
  BoxPtr box = AdmitOrDie(entry, value, site);
  guard.Link(entry.slot, box->word, site);
  return box;
}

std::string_view NameInSlot(uint32_t slot) {
  const Entry* entry = GetRegistry().last_overridden;
  while (entry->slot != slot) entry = entry->overridden_before;
  return entry->name;
}

void Guard::UnlinkOutOfOrder() {
  if (slot == kNotReady) return;
  if (slot < this_thread.slot_count &&
      Remove(this_thread.slots[slot].guard, *this)) {
    this_thread.shortcuts[slot] = nullptr;
    return;
  }
  Fatal(Cat(NameInSlot(slot), ": the override at ", ToString(site),
            " ended on another thread; carry overrides with knobs::Bind"));
}

void Scope::UnlinkOutOfOrder() {
  if (epoch == 0 || Remove(this_thread.scope, *this)) return;
  Fatal(
      "a ScopedContext ended on another thread; carry overrides with "
      "knobs::Bind");
}

std::vector<const Overlay*> VisibleOverrides(uint32_t slot) {
  const Scope* scope = this_thread.scope;
  std::vector<const Overlay*> overlays;
  for (const Guard* guard = NewestGuard(slot);
       guard != nullptr && (scope == nullptr || guard->epoch >= scope->epoch);
       guard = guard->older) {
    overlays.push_back(guard);
  }
  if (scope != nullptr && slot < scope->table.size() &&
      scope->table[slot] != nullptr) {
    overlays.push_back(scope->table[slot]);
  }
  return overlays;
}

}  // namespace knobs::internal
