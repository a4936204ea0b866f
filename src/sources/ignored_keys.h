// The keys that one load, reload or provider skipped.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "option/origin.h"

KNOBS_INTERNAL_BEGIN

// What a key would have to match: an option's name, or its variable.
enum class KeyKind : uint8_t { kName, kVariable };

class IgnoredKeys {
 public:
  void Add(const Origin& origin, std::string_view path, KeyKind kind);

  // Warns of each key that is one slip from an option's, and returns them all.
  std::vector<std::string> Finish() const;

 private:
  struct Ignored {
    Origin origin;
    std::string path;
    KeyKind kind;
  };

  void WarnOfSlips(KeyKind kind) const;

  std::vector<Ignored> keys_;
};

KNOBS_INTERNAL_END
