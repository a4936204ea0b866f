// The keys of a source that name no option. They are kept for the options that
// are defined later.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

struct Key {
  std::string_view path;  // As it is written, with "." between nested keys.
  int line = 0;
};

// What a key has to match: an option's name, or its environment variable.
enum class KeyKind : uint8_t { kName, kVariable };

class KeyLoader;

// Gives a skipped key's value to the option that has since taken its name.
using TakeLater = std::function<void(Entry&, Key, KeyLoader&)>;

class SkippedKeys {
 public:
  static constexpr size_t kMostListed = 10'000;

  struct Skipped {
    std::string path;
    KeyKind kind;
    Origin origin;
    TakeLater take;  // If this is null, the source must be read again.
    uint64_t order;
    bool taken = false;
  };

  // Loads the whole source again. Without this, every key needs a `take`.
  std::function<void(KeyLoader&)> read_again;

  bool empty() const { return by_name_.empty(); }
  void Add(Key key, KeyKind kind, Origin origin, TakeLater take);
  void Merge(const SkippedKeys& newer);
  bool Erase(std::string_view path);

  // Returns the keys that match an option, which no longer count as ignored. If
  // they cannot tell its value, the result has `read_again` instead.
  struct Claimed {
    bool empty() const { return keys.empty() && !read_again; }

    std::vector<Skipped> keys;
    std::function<void(KeyLoader&)> read_again;
  };
  Claimed Claim(const Entry& entry);

  // Returns up to 10,000 of the keys that no option has claimed, in order.
  std::vector<std::string> Paths() const;

  // Warns of each key that is one typo from an option's.
  void WarnOfTypos() const;

 private:
  std::multimap<std::string, Skipped> by_name_;
  uint64_t added_ = 0;
  bool is_incomplete_ = false;  // There were too many keys to keep.
};

// A key may hold a part of a secret: a map's key in "keys.abc", or the value
// after a typo such as "token:abc". This cuts that part off.
std::string WithoutSecret(std::string_view path);

KNOBS_INTERNAL_END
