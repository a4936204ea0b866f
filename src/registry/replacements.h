// The part of a proposal that replaces named sources: presets, files and
// providers.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "base/locks.h"
#include "registry/named_sources.h"

KNOBS_INTERNAL_BEGIN

struct Replacement {
  // If false, the source becomes the latest of its rank.
  bool keeps_place = false;

  std::optional<LoadedFile> file{};

  // A file is read before its commit, and this was sources_version before that
  // read. Other content that has been committed since may be newer, and makes
  // the proposal outdated.
  uint64_t version_seen = 0;
};

class Replacements {
 public:
  // `first_step` is the index of the proposal's next step. If a source is added
  // twice, only the layers of the second time count.
  void Add(const Origin& source, const Replacement& how, size_t first_step);

  bool empty() const { return sources_.empty(); }
  bool Has(const Origin& origin) const { return Find(origin) != nullptr; }

  // Returns the place for the layer of a step, or nothing to drop the layer.
  std::optional<uint64_t> PlaceFor(const Origin& origin, size_t step) const;

  struct Plan {
    bool outdated = false;
    bool may_have_layers = false;  // Some source has been committed before.
  };

  // Gives each source its place. Call this and Record under one commit_mutex.
  Plan Prepare() ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);
  void Record() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

 private:
  struct Replaced {
    Replacement how;
    size_t first_step = 0;
    uint64_t order = 0;  // Among the calls of Add, from 1.
    uint64_t place = 0;
  };

  // Compares a record's key with one that borrows its name.
  using Key = std::pair<Family, std::string_view>;
  struct Less {
    using is_transparent = void;
    bool operator()(const Key& a, const Key& b) const { return a < b; }
  };

  const Replaced* Find(const Origin& origin) const;

  std::map<NamedSources::key_type, Replaced, Less> sources_;
  uint64_t added_ = 0;
};

KNOBS_INTERNAL_END
