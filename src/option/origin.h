// The kinds of source with their ranks, and where one value came from.

#pragma once

#include <cstdint>
#include <string>

#include "base/loader.h"
#include "base/text.h"
#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

// A new kind of source needs only a new constant below.
struct SourceKind {
  const char* label;  // What messages put before the source's name.
  Source source;      // What Explain reports. Several kinds may share one.
  uint8_t rank;       // The higher rank wins, and among equals the later value.

  // If true, each name is a source of its own, as each file is, and withdraws
  // its old values itself. If false, a new value of this kind replaces the
  // last.
  bool by_name = false;
};
inline constexpr SourceKind kFromDefault = {"default at ", Source::kDefault, 0};
inline constexpr SourceKind kFromNewDefault = {"default at ", Source::kDefault,
                                               1};
inline constexpr SourceKind kFromPreset = {"preset ", Source::kPreset, 2, true};
inline constexpr SourceKind kFromFile = {"file ", Source::kFile, 3, true};
inline constexpr SourceKind kFromFlagsInVariable = {
    "variable ", Source::kEnvironment, 4, true};
inline constexpr SourceKind kFromVariable = {"variable ", Source::kEnvironment,
                                             5};
inline constexpr SourceKind kFromFlag = {"flag ", Source::kFlag, 6};
inline constexpr SourceKind kFromCode = {"code at ", Source::kCode, 6};
inline constexpr SourceKind kFromOverride = {"override at ", Source::kOverride,
                                             7};

struct Origin {
  std::string Name() const {
    return site.file == nullptr ? name : internal::ToString(site);
  }
  std::string ToString() const { return Cat(kind.label, Printable(Name())); }

  // True if a value from `other` replaces a value from this origin.
  bool SameSource(const Origin& other) const {
    return kind.source == other.kind.source && kind.rank == other.kind.rank &&
           (!kind.by_name || name == other.name);
  }

  const SourceKind& kind;
  std::string name{};  // The preset, path, variable, flag or "file:line".

  // Defaults, code and overrides have this in place of `name`, which saves an
  // allocation. `site.file` must stay loaded for as long as the origin lives.
  CallSite site{};
};

// Returns an origin that may outlive the plugin that `site` is in.
inline Origin OriginAt(const SourceKind& kind, CallSite site) {
  if (site.file == nullptr || StaysLoaded(site.file)) return {kind, {}, site};
  return {kind, ToString(site)};
}

KNOBS_INTERNAL_END
