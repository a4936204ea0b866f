#ifndef KNOBS_SRC_REGISTRY_NAME_TABLE_H_
#define KNOBS_SRC_REGISTRY_NAME_TABLE_H_

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace knobs::internal {

struct Entry;

// An option's name or alias. It lives for ever, as Abseil's flags must.
struct Name {
  explicit Name(std::string_view name) : text(name) {}

  const std::string text;
  std::atomic<Entry*> entry{nullptr};  // Null once retired.
  std::atomic<bool> alias_warned{false};
  bool is_flag = false;  // Abseil knows it. Under the bridge's lock.
};

// A hash table that only grows, so that lookups need no lock and write nothing.
class NameTable {
 public:
  NameTable() { Grow(); }

  // Null unless an option has this name now.
  Name* Find(std::string_view text) const {
    Name* name = FindEvenIfRetired(text);
    const bool live = name != nullptr &&
                      name->entry.load(std::memory_order_acquire) != nullptr;
    return live ? name : nullptr;
  }
  Name* FindEvenIfRetired(std::string_view text) const {
    return Probe(*current_.load(std::memory_order_acquire), text).name;
  }

  // These two need the registry's lock.
  Name* FindIgnoringCase(std::string_view text) const;
  Name& Intern(std::string_view text);

 private:
  using Buckets = std::vector<std::atomic<Name*>>;

  struct Found {
    std::atomic<Name*>& bucket;
    Name* name;
  };

  // The bucket that holds `text`, or the empty one where it belongs.
  static Found Probe(Buckets& buckets, std::string_view text) {
    for (size_t i = std::hash<std::string_view>()(text);; ++i) {
      std::atomic<Name*>& bucket = buckets[i & (buckets.size() - 1)];
      Name* name = bucket.load(std::memory_order_acquire);
      if (name == nullptr || name->text == text) return {bucket, name};
    }
  }

  void Grow();

  std::atomic<Buckets*> current_{nullptr};
  std::deque<Buckets> generations_;  // A reader may still be in an old one.
  std::deque<Name> names_;
  std::multimap<std::string, Name*> with_capitals_;  // By lower case.
};

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_NAME_TABLE_H_
