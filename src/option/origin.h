// The kinds of source with their ranks, and where one value came from.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"
#include "knobs/source.h"

namespace knobs::internal {

// A new kind of source needs only a new constant below.
struct SourceKind {
  Source source;  // What Explain reports.
  uint8_t rank;   // The higher rank wins, and among equals the later value.

  // If true, each name is a source of its own, as each file is. If false, a new
  // value of this kind replaces the last.
  bool by_name;
};
inline constexpr SourceKind kFromDefault = {Source::kDefault, 0, false};
inline constexpr SourceKind kFromPreset = {Source::kPreset, 1, true};
inline constexpr SourceKind kFromFile = {Source::kFile, 2, true};
inline constexpr SourceKind kFromVariable = {Source::kEnvironment, 3, false};
inline constexpr SourceKind kFromFlag = {Source::kFlag, 4, false};
inline constexpr SourceKind kFromCode = {Source::kCode, 4, false};
inline constexpr SourceKind kFromOverride = {Source::kOverride, 5, false};

// Returns text such as "variable APP_N" or "code at main.cc:7".
inline std::string OriginText(Source source, std::string_view name) {
  constexpr std::array<const char*, 7> kPrefixes = {
      "default at ", "preset ",  "file ",       "variable ",
      "flag ",       "code at ", "override at "};
  return Cat(kPrefixes[static_cast<size_t>(source)], Printable(name));
}

struct Origin {
  std::string Name() const {
    return site.file == nullptr ? name : internal::ToString(site);
  }
  std::string ToString() const { return OriginText(kind.source, Name()); }

  // True if a value from `other` replaces a value from this origin.
  bool SameSource(const Origin& other) const {
    return kind.source == other.kind.source && kind.rank == other.kind.rank &&
           (!kind.by_name || name == other.name);
  }

  SourceKind kind;
  std::string name{};  // The preset, path, variable, flag or "file:line".

  // Defaults and overrides have this in place of `name`, which saves an
  // allocation. Their library stays loaded for as long as they can be shown.
  CallSite site{};
};

}  // namespace knobs::internal
