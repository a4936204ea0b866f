// The kinds of source with their ranks, and where one value came from.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/libraries.h"
#include "base/text.h"
#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

// The one table of ranks. A new kind of source needs only a row.
struct OriginKind {
  std::string_view label;  // What messages put before the name.
  Source source;           // What Explain reports.
  uint8_t rank;  // The higher rank wins, and among equals the later place.

  // Each name is a source of its own, as each file is. Otherwise a new value of
  // this kind replaces the last.
  bool named = false;
};
// clang-format off
inline constexpr OriginKind
    kFromDefault          = {"default at ",  Source::kDefault,     0},
    kFromNewDefault       = {"default at ",  Source::kDefault,     1},
    kFromPreset           = {"preset ",      Source::kPreset,      2, true},
    kFromProviderAsPreset = {"provider ",    Source::kPreset,      2, true},
    kFromFile             = {"file ",        Source::kFile,        3, true},
    kFromProviderAsFile   = {"provider ",    Source::kFile,        3, true},
    kFromFlagsInVariable  = {"variable ",    Source::kEnvironment, 4, true},
    kFromSecretFile       = {"secret file ", Source::kEnvironment, 5},
    kFromVariable         = {"variable ",    Source::kEnvironment, 5},
    kFromFlag             = {"flag ",        Source::kFlag,        6},
    kFromCode             = {"code at ",     Source::kCode,        6},
    kFromLiveProvider     = {"provider ",    Source::kLive,        7, true},
    kFromWriteOverLive    = {"code at ",     Source::kCode,        8},
    kFromOverride         = {"override at ", Source::kOverride,    9},
    kFromFreezing         = {"frozen ",      Source::kOverride,    9};
// clang-format on

// What only a few origins have.
struct OriginDetails {
  std::string file{};  // The file in a directory, or a variable's secret file.
  std::string key{};   // The key's full path, unless that is the option's name.
  std::string actor{};                   // Who asked for the value.
  std::optional<size_t> content_hash{};  // Of a secret file that is no pipe.

  // The path of a secret file that cannot be read may be the secret itself.
  bool hides_file = false;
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
    return kind.named ? other.kind.named && kind.label == other.kind.label &&
                            name == other.name
                      : kind.source == other.kind.source &&
                            kind.rank == other.kind.rank;
  }

  bool operator==(const Origin& other) const;

  const OriginKind& kind;
  // The preset, path, provider, variable, flag or "file:line".
  std::string name{};

  // Defaults, code and overrides have this in place of `name`, which saves an
  // allocation. `site.file` must stay loaded for as long as the origin lives.
  // A config file's key has only `site.line`.
  CallSite site{};

  std::shared_ptr<const OriginDetails> details{};
};

// Returns an origin that may outlive the plugin that `site` is in.
inline Origin OriginAt(const OriginKind& kind, CallSite site) {
  if (site.file == nullptr || StaysLoaded(site.file)) return {kind, {}, site};
  return {kind, ToString(site)};
}

inline Origin OriginOf(const OriginKind& kind, const Caller& caller) {
  if (caller.text.empty()) return OriginAt(kind, caller.site);
  return {kind, std::string(caller.text)};
}

KNOBS_INTERNAL_END
