// Users keep fingerprints as cache keys: what is hashed here can never change.
// docs/threads.md states it.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "knobs/context.h"
#include "registry/entry.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "registry/resolve.h"
#include "thread/storage.h"
#include "value/text.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

// 64-bit FNV-1a. Neither Abseil nor the standard library has a public hash that
// stays the same from build to build.
class Hasher {
 public:
  uint64_t hash() const { return hash_; }

  void AddText(std::string_view text) {
    AddBytes(Cat(text.size(), ":"));
    AddBytes(text);
  }

  void AddValue(const Domain& domain, const Value& value) {
    if (value.kind == Kind::kNull) return AddBytes("~");
    if (value.kind != Kind::kList) return AddText(ToText(domain, value));
    AddBytes("[");
    for (const Value& item : value.items) AddValue(domain, item);
    AddBytes("]");
  }

 private:
  void AddBytes(std::string_view bytes) {
    for (const char byte : bytes) {
      hash_ = (hash_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
    }
  }

  uint64_t hash_ = 0xcbf29ce484222325U;
};

// Returns the version of `marked`, or 0 if they must not be used again: a hook
// has latched nothing, and an override may be hiding a bad variable.
uint64_t GatherMarked(std::vector<Marked>& marked) {
  const RegistryLock lock;
  std::vector<Entry*> entries = AllEntries();
  std::erase_if(
      entries, [](const Entry* entry) { return !entry->about.in_fingerprint; });
  std::ranges::sort(entries, {}, &Entry::name);
  bool reusable = Hook::Quiet() == nullptr;
  std::vector<Marked> gathered;
  for (Entry* entry : entries) {
    const bool bad_but_hidden =
        Peek(*entry).fault.ok() && !entry->state.Fault().ok();
    reusable = reusable && !bad_but_hidden;
    gathered.push_back({entry, bad_but_hidden ? nullptr : Resolve(*entry)});
  }
  marked.swap(gathered);
  return reusable ? marked_version.load() : 0;
}

}  // namespace

uint64_t ComputeFingerprint() {
  ThreadStorage& storage = GetThreadStorage();
  // Most guards and scopes change no marked value, and so need no new hash.
  bool changed = storage.marked_as_of != marked_version.load();
  if (changed) storage.marked_as_of = GatherMarked(storage.marked);
  for (auto& [entry, box, hashed] : storage.marked) {
    const Overlay* overlay = FindOverride(entry->slot);
    if (hashed != nullptr &&
        hashed->word == (overlay != nullptr ? overlay->word : box->word))
      continue;
    hashed = overlay != nullptr ? entry->BoxOf(overlay->word) : box;
    changed = true;
  }
  if (changed) {
    Hasher hasher;
    for (const auto& [entry, box, hashed] : storage.marked) {
      hasher.AddText(entry->name);
      hasher.AddValue(entry->domain(), hashed->value);
    }
    this_thread.fingerprint = hasher.hash();
  }
  this_thread.fingerprint_version = storage.marked_as_of;
  return this_thread.fingerprint;
}

}  // namespace knobs::internal
