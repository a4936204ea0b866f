#include "registry/name_table.h"

#include "absl/algorithm/container.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

bool HasCapitals(std::string_view text) {
  return absl::c_any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

}  // namespace

Entry* NameTable::FindIgnoringCase(std::string_view text) const {
  if (with_capitals_.empty() && !HasCapitals(text)) return Find(text);
  const std::string lower = Lower(text);
  const auto found = with_capitals_.find(lower);
  Entry* entry = found != with_capitals_.end() ? Find(found->second) : nullptr;
  return entry != nullptr ? entry : Find(lower);
}

Name& NameTable::Assign(std::string_view text, Entry* entry) {
  if (2 * names_.size() >= tables_.back().size()) Grow();
  auto [bucket, name] = Probe(tables_.back(), text);
  if (name == nullptr) {
    name = &names_.emplace_back(text);
    bucket.store(name, std::memory_order_release);
  }
  if (HasCapitals(text)) with_capitals_[Lower(text)] = text;
  name->warned.store(false, std::memory_order_relaxed);
  name->entry.store(entry, std::memory_order_release);
  return *name;
}

void NameTable::Grow() {
  constexpr size_t kFirstSize = 256;  // Every size is a power of two.
  Buckets& buckets = tables_.emplace_back(
      tables_.empty() ? kFirstSize : 4 * tables_.back().size());
  for (Name& name : names_) {
    Probe(buckets, name.text).bucket.store(&name, std::memory_order_relaxed);
  }
  current_.store(&buckets);
}

KNOBS_INTERNAL_END
