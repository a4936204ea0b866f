#include "registry/name_table.h"

#include "base/text.h"

KNOBS_INTERNAL_BEGIN

Entry* NameTable::FindIgnoringCase(std::string_view text) const {
  if (with_capitals_.empty() && !HasCapitals(text)) return Find(text);
  const std::string lower = Lower(text);
  const auto found = with_capitals_.find(lower);
  Entry* entry = found != with_capitals_.end() ? Find(found->second) : nullptr;
  return entry != nullptr ? entry : Find(lower);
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
  if (HasCapitals(text)) with_capitals_[Lower(text)] = text;
  any_starts_with_no_ |= StartsWith(text, "no");
  name->warned.store(false, std::memory_order_relaxed);
  name->entry.store(entry, std::memory_order_release);
  return *name;
}

void NameTable::Grow() {
  constexpr size_t kFirstSize = 256;  // Every size is a power of two.
  Buckets& buckets = tables_.emplace_back(
      tables_.empty() ? kFirstSize : 2 * tables_.back().size());
  for (Name& name : names_) {
    Probe(buckets, name.text, name.hash).bucket.store(&name, std::memory_order_relaxed);
  }
  current_.store(&buckets);
}

KNOBS_INTERNAL_END
