#include "registry/name_table.h"

#include <algorithm>

#include "value/text.h"

namespace knobs::internal {
namespace {

bool HasCapitals(std::string_view text) {
  return std::any_of(text.begin(), text.end(),
                     [](char c) { return c >= 'A' && c <= 'Z'; });
}

}  // namespace

Name* NameTable::FindIgnoringCase(std::string_view text) const {
  if (with_capitals_.empty() && !HasCapitals(text)) return Find(text);
  const std::string lower = Lower(text);
  const auto [first, last] = with_capitals_.equal_range(lower);
  for (auto it = first; it != last; ++it) {
    if (it->second->entry.load() != nullptr) return it->second;
  }
  return Find(lower);
}

Name& NameTable::Intern(std::string_view text) {
  if (2 * names_.size() >= generations_.back().size()) Grow();
  const Found found = Probe(generations_.back(), text);
  if (found.name != nullptr) return *found.name;

  Name& name = names_.emplace_back(text);
  if (HasCapitals(text)) with_capitals_.emplace(Lower(text), &name);
  found.bucket.store(&name, std::memory_order_release);
  return name;
}

void NameTable::Grow() {
  constexpr size_t kFirstSize = 256;  // Every size is a power of two.
  Buckets& buckets = generations_.emplace_back(
      generations_.empty() ? kFirstSize : 4 * generations_.back().size());
  for (Name& name : names_) {
    Probe(buckets, name.text).bucket.store(&name, std::memory_order_relaxed);
  }
  current_.store(&buckets, std::memory_order_release);
}

}  // namespace knobs::internal
