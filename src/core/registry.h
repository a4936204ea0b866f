// The list of options and the table of their names. Both only grow, and neither
// is ever destroyed, so they serve static destructors and threads at exit.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string_view>
#include <vector>

#include "absl/base/attributes.h"
#include "absl/types/span.h"
#include "base/locks.h"
#include "base/text.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

class Entry;

// A name lives for ever, because an Abseil flag cannot be unregistered. After a
// ConfigSaver retires its option, another option may take the name.
struct Name {
  Name(std::string_view name, uint32_t hash_of_name)
      : text(name), hash(hash_of_name) {}

  const std::string_view text;
  std::atomic<Entry*> entry{nullptr};  // Null while no option has the name.

  const uint32_t hash;

  // True once an alias, or a deprecated option's name, has drawn its warning.
  std::atomic<bool> warned{false};
};

// A hash table that only grows, so a lookup needs no lock and writes nothing.
class NameTable {
 public:
  NameTable() { Grow(); }

  // Returns the option that has this name now, or null.
  Entry* Find(std::string_view text) const {
    const Name* name = FindName(text);
    return name == nullptr ? nullptr : name->entry.load();
  }

  // Adopted flags may differ only in case, so a name may match several options.
  // FindIgnoringCase prefers a name with capitals, and among those the last in
  // byte order.
  Entry* FindIgnoringCase(std::string_view text) const;
  template <typename Use>
  void ForEachIgnoringCase(std::string_view text, Use use) const {
    const Buckets& buckets = *current_.load();
    const uint32_t hash = Hash(text);
    for (size_t i = hash;
         const Name* name = buckets[i & (buckets.size() - 1)].load(); ++i) {
      if (name->hash == hash && SameIgnoringCase(name->text, text)) use(*name);
    }
  }

  // Returns the option that has the name "no" + `text`, or null.
  Entry* FindNegation(std::string_view text) const
      ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

  // Returns null if the name has never been assigned.
  Name* FindName(std::string_view text) const {
    return Probe(*current_.load(), text, Hash(text)).name;
  }

  // Every name that has ever been assigned, oldest first.
  const std::deque<Name>& all() const
      ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return names_;
  }

  // Gives the name to `entry`, or to no option if that is null. `text` must
  // live for ever.
  Name& Assign(std::string_view text, Entry* entry)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

 private:
  using Buckets = std::vector<std::atomic<Name*>>;

  struct Found {
    std::atomic<Name*>& bucket;
    Name* name;
  };

  // Case makes no difference to the hash.
  static uint32_t Hash(std::string_view text);

  // Returns the bucket that has `text`, or the empty one where it belongs.
  static Found Probe(Buckets& buckets, std::string_view text, uint32_t hash) {
    for (size_t i = hash;; ++i) {
      std::atomic<Name*>& bucket = buckets[i & (buckets.size() - 1)];
      Name* name = bucket.load();
      if (name == nullptr || (name->hash == hash && name->text == text))
        return {bucket, name};
    }
  }

  void Grow() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  std::atomic<Buckets*> current_{nullptr};

  // Old tables are kept, because a reader may still be in one.
  std::deque<Buckets> tables_ ABSL_GUARDED_BY(registry_mutex);
  std::deque<Name> names_ ABSL_GUARDED_BY(registry_mutex);

  bool any_starts_with_no_ ABSL_GUARDED_BY(registry_mutex) = false;
};

ABSL_ATTRIBUTE_ALWAYS_INLINE inline uint32_t NameTable::Hash(
    std::string_view text) {
  uint64_t hash = text.size();
  uint64_t word = 0;
  const auto mix = [&] {
    constexpr uint64_t kLowerCaseBits = 0x2020202020202020U;
    hash = (hash ^ (word | kLowerCaseBits)) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 32U;
  };
  if (text.size() < sizeof word) {
    for (const char c : text) word = word << 8U | static_cast<uint8_t>(c);
  } else {
    // The last word may overlap the one before it.
    const char* const last = text.data() + text.size() - sizeof word;
    for (const char* at = text.data(); at < last; at += sizeof word) {
      std::memcpy(&word, at, sizeof word);
      mix();
    }
    std::memcpy(&word, last, sizeof word);
  }
  mix();
  return static_cast<uint32_t>(hash * 0x9e3779b97f4a7c15U >> 32U);
}

// Lookups in this table take no lock.
const NameTable& Names();

// Every entry in the order of registration, the retired ones too.
absl::Span<Entry* const> EntriesLocked()
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

size_t EntryCount();  // This takes no lock.

// Makes and registers the entry of a KNOBS_OPTION.
void AddOptionLocked(const Handle& handle)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Joins a handle to its entry. The entry's first handle registers it.
void AddHandleLocked(Entry& entry, const Handle& handle)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Gives the option's name, and its aliases if they are known, to `owner`, which
// is the option or null.
void AssignNamesLocked(const Entry& entry, Entry* owner)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Leaves a forked child with a registry that works. Call this before the
// program's own calls of pthread_atfork. The program's handlers then run
// outside knobs' locks, and may use options.
void InstallForkHandlers();

KNOBS_INTERNAL_END
