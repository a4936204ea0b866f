// The kinds of source with their ranks, and where one value came from.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/loader.h"
#include "base/text.h"
#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

// Within a family, each name is a source of its own, as each file is, and
// Proposal::Replace withdraws its old values. With kNone, a new value of the
// same kind replaces the last.
enum class Family : uint8_t { kNone, kPreset, kFile, kVariable, kProvider };

// A new kind of source needs only a new constant below.
struct SourceKind {
  const char* label;  // What messages put before the source's name.
  Source source;      // What Explain reports. Several kinds may share one.
  uint8_t rank;       // The higher rank wins, and among equals the later place.
  Family family = Family::kNone;
};
inline constexpr SourceKind kFromDefault = {"default at ", Source::kDefault, 0};
inline constexpr SourceKind kFromNewDefault = {"default at ", Source::kDefault,
                                               1};
inline constexpr SourceKind kFromPreset = {"preset ", Source::kPreset, 2,
                                           Family::kPreset};
inline constexpr SourceKind kFromProviderAsPreset = {"", Source::kPreset, 2,
                                                     Family::kProvider};
inline constexpr SourceKind kFromFile = {"file ", Source::kFile, 3,
                                         Family::kFile};
inline constexpr SourceKind kFromProviderAsFile = {"", Source::kFile, 3,
                                                   Family::kProvider};
inline constexpr SourceKind kFromFlagsInVariable = {
    "variable ", Source::kEnvironment, 4, Family::kVariable};
inline constexpr SourceKind kFromVariable = {"variable ", Source::kEnvironment,
                                             5};
inline constexpr SourceKind kFromFlag = {"flag ", Source::kFlag, 6};
inline constexpr SourceKind kFromCode = {"code at ", Source::kCode, 6};
inline constexpr SourceKind kFromLiveProvider = {"", Source::kCode, 7,
                                                 Family::kProvider};
inline constexpr SourceKind kFromOverride = {"override at ", Source::kOverride,
                                             8};

// A provider shares its Source with other kinds, so its name has the label.
inline constexpr std::string_view kProviderLabel = "provider ";

// What only a few origins have.
struct OriginDetails {
  std::string file{};  // The file in a directory, or a variable's secret file.
  std::string key{};   // The key's full path, unless that is the option's name.
  std::string actor{};                   // Who asked for the value.
  std::optional<size_t> content_hash{};  // Of a secret file that is no pipe.
};

// Returns null if `actor` is empty.
std::shared_ptr<const OriginDetails> DetailsWithActor(const std::string& actor);

struct Origin {
  std::string Name() const;      // As Explain gives it.
  std::string ToString() const;  // For messages, with the line and the key.

  // The line of the key in a config file, or 0.
  int line() const { return site.file == nullptr ? site.line : 0; }

  // True if a value from `other` replaces a value from this origin.
  bool SameSource(const Origin& other) const {
    return kind.family == other.kind.family &&
           (kind.family != Family::kNone ? name == other.name
                                         : kind.source == other.kind.source &&
                                               kind.rank == other.kind.rank);
  }

  bool operator==(const Origin& other) const;

  const SourceKind& kind;
  std::string
      name{};  // The preset, path, provider, variable, flag or "file:line".

  // Defaults, code and overrides have this in place of `name`, which saves an
  // allocation. `site.file` must stay loaded for as long as the origin lives.
  // A config file's key has only `site.line`.
  CallSite site{};

  std::shared_ptr<const OriginDetails> details{};
};

// Returns an origin that may outlive the plugin that `site` is in.
inline Origin OriginAt(const SourceKind& kind, CallSite site) {
  if (site.file == nullptr || StaysLoaded(site.file)) return {kind, {}, site};
  return {kind, ToString(site)};
}

KNOBS_INTERNAL_END
