#include "core/name_table.h"

#include <utility>

KNOBS_INTERNAL_BEGIN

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
