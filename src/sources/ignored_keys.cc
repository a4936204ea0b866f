#include "sources/ignored_keys.h"

#include "base/typos.h"
#include "registry/lookup.h"
#include "registry/registry.h"
#include "registry/variable_names.h"

KNOBS_INTERNAL_BEGIN

void IgnoredKeys::Add(const Origin& origin, std::string_view path,
                      KeyKind kind) {
  constexpr size_t kMostKept = 10'000;
  constexpr size_t kLongestKept = 256;
  if (keys_.size() < kMostKept)
    keys_.push_back({origin, Shorten(path, kLongestKept), kind});
}

void IgnoredKeys::WarnOfSlips(KeyKind kind) const {
  std::vector<const Ignored*> keys;
  std::vector<std::string_view> given;
  for (const Ignored& key : keys_) {
    if (key.kind != kind) continue;
    keys.push_back(&key);
    given.emplace_back(key.path);
  }
  if (keys.empty()) return;
  std::vector<std::string> known;
  for (const Entry* entry : AllEntries()) {
    if (!entry->hidden())
      known.push_back(kind == KeyKind::kName ? std::string(entry->name)
                                             : VariableOf(*entry));
  }
  FindTypos(given, {known.begin(), known.end()},
            [&](size_t i, std::string_view meant) {
              const Ignored& key = *keys[i];
              // A nested key that JSON skips is no slip, and has a warning of
              // its own.
              if (kind == KeyKind::kName && FindByKey(key.path) != nullptr)
                return;
              WarnOnce(
                  Cat(key.origin.ToString(), ": the key ", QuoteName(key.path),
                      " is skipped; did you mean ", Printable(meant), "?"),
                  Cat(key.origin.name, " skips ", key.path));
            });
}

std::vector<std::string> IgnoredKeys::Finish() const {
  WarnOfSlips(KeyKind::kName);
  WarnOfSlips(KeyKind::kVariable);
  std::vector<std::string> paths;
  paths.reserve(keys_.size());
  for (const Ignored& key : keys_) paths.push_back(key.path);
  return paths;
}

KNOBS_INTERNAL_END
