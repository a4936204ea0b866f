#include "core/registry.h"

#include <utility>

#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::atomic<size_t> entry_count{0};

struct Registry {
  std::vector<Entry*> entries ABSL_GUARDED_BY(registry_mutex);

  // Memory for the next entries of KNOBS_OPTIONs.
  absl::Span<Entry> unused ABSL_GUARDED_BY(registry_mutex);
  // This starts a cache line, because readers use it without the lock.
  alignas(kCacheLine) NameTable names;
};

ABSL_ATTRIBUTE_NOINLINE Registry* NewRegistry() { return new Registry; }

inline Registry& GetRegistry() {
  static Registry* const registry = NewRegistry();
  return *registry;
}

// A fork waits only for the locks that are held briefly, and for adopted flags.
// It does not wait for the user's code on other threads: the child drops
// whatever those were doing, and none of that has changed the registry yet.
void InParent() ABSL_UNLOCK_FUNCTION(flags_mutex, registry_mutex) {
  DelayFork::EndFork(/*in_child=*/false);
}

void InChild() ABSL_UNLOCK_FUNCTION(flags_mutex, registry_mutex) {
  if (!CommitLock::HeldByThisThread()) commit_mutex.ForgetHolder();
  registry_mutex.ForgetWaiters();
  WorkLock::ReleaseOtherThreads();
  Published::EndOtherThreadsPauses();
  for (Entry* entry : EntriesLocked()) entry->published.ForgetCopiers();
  DelayFork::EndFork(/*in_child=*/true);
}

}  // namespace

const NameTable& Names() { return GetRegistry().names; }

absl::Span<Entry* const> EntriesLocked() { return GetRegistry().entries; }

size_t EntryCount() { return entry_count.load(); }

void AddOptionLocked(const Handle& handle) {
  constexpr size_t kAtATime = 16;
  absl::Span<Entry>& unused = GetRegistry().unused;
  if (unused.empty())
    unused = {std::allocator<Entry>().allocate(kAtATime), kAtATime};
  Entry& entry = *new (unused.data()) Entry(handle.name, handle);
  unused.remove_prefix(1);
  AddHandleLocked(entry, handle);
}

void AddHandleLocked(Entry& entry, const Handle& handle) {
  if (&handle == &entry.handle) {  // The entry is new.
    GetRegistry().entries.push_back(&entry);
    entry_count.store(EntriesLocked().size(), std::memory_order_release);
    AssignNamesLocked(entry, &entry);
    if (!entry.evaluated() || entry.spec().in_fingerprint)
      ++fingerprint_version;
  }
  // Register and PushWord take no lock. The first needs the names to be
  // assigned before this store, and the second needs this store before
  // `guard_slot`'s.
  handle.entry.store(&entry, std::memory_order_release);
  entry.published.AddHandle(handle);
}

void AssignNamesLocked(const Entry& entry, Entry* owner) {
  NameTable& names = GetRegistry().names;
  names.Assign(entry.name, owner);
  for (const std::string& alias : entry.spec().aliases)
    names.Assign(alias, owner);
}

// A program and its libraries may each have a static copy of knobs, of which
// the loader picks one. Every copy's call of a weak function goes to that one.
ABSL_ATTRIBUTE_WEAK void InstallForkHandlers() {
  static std::atomic<bool> installed{false};
  if (installed.exchange(true)) return;
  // A child must not find any of these half made.
  GetRegistry();
  NoLimits();
  NoSpec();
  os::AtFork(&DelayFork::BeginFork, &InParent, &InChild);
}

Entry* NameTable::FindIgnoringCase(std::string_view text) const {
  const Name* best = nullptr;
  const auto rank = [](const Name& name) {
    return std::pair(name.text != Lower(name.text), name.text);
  };
  ForEachIgnoringCase(text, [&](const Name& name) {
    if (name.entry.load() != nullptr && (!best || rank(*best) < rank(name)))
      best = &name;
  });
  return best != nullptr ? best->entry.load() : nullptr;
}

Entry* NameTable::FindNegation(std::string_view text) const {
  return any_starts_with_no_ ? Find(Cat("no", text)) : nullptr;
}

Name& NameTable::Assign(std::string_view text, Entry* entry) {
  if (3 * names_.size() >= 2 * tables_.back().size()) Grow();
  const uint32_t hash = Hash(text);
  auto [bucket, name] = Probe(tables_.back(), text, hash);
  if (name == nullptr) {
    name = &names_.emplace_back(text, hash);
    bucket.store(name, std::memory_order_release);
  }
  any_starts_with_no_ |= StartsWith(text, "no");
  name->warned.store(false, std::memory_order_relaxed);
  name->entry.store(entry, std::memory_order_release);
  return *name;
}

ABSL_ATTRIBUTE_NOINLINE void NameTable::Grow() {
  // Every size is a power of two. A small table grows faster, as it wastes
  // little.
  const size_t old = tables_.empty() ? 0 : tables_.back().size();
  Buckets& buckets =
      tables_.emplace_back(old == 0 ? 128 : old * (old < 2048 ? 4 : 2));
  for (Name& name : names_) {
    Probe(buckets, name.text, name.hash)
        .bucket.store(&name, std::memory_order_relaxed);
  }
  current_.store(&buckets);
}

KNOBS_INTERNAL_END
