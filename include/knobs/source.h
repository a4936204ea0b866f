// Where options get their values, and what a commit changed.
//
//   for (const knobs::SourceInfo& source : config.Sources()) {
//     if (!source.error.ok()) std::cerr << source.error << "\n";
//   }

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// The ranks, lowest first. kFlag and kCode are equals, and kLive comes between
// those and kOverride.
enum class Source : uint8_t {
  kDefault,
  kPreset,
  kFile,
  kEnvironment,
  kFlag,
  kCode,
  kOverride,
  kLive,
};
using Rank = Source;

// The status of a preset, a config file or directory, a secret file, a provider
// or a variable of flags.
struct SourceInfo {
  std::string name;  // A file's is its absolute path.
  Rank rank = Rank::kFile;

  // The number of commits that changed its values, and the time of the last.
  uint64_t generation = 0;
  absl::Time changed_at = absl::InfinitePast();

  absl::Status error{};  // Why its latest content is not in force.

  // The keys that name no option and were skipped, up to 10,000.
  std::vector<std::string> ignored{};

  // When its content was last accepted, even if that changed nothing.
  absl::Time loaded_at = absl::InfinitePast();
};

// Pairs of a key, as a config file spells it, and value text.
using KeysAndTexts = std::vector<std::pair<std::string, std::string>>;

// A named set of values, ranked just above the defaults.
struct Preset {
  std::string help{};
  KeysAndTexts values{};
};

// The values that a store of your own gives, for Config::Provide.
struct Provided {
  std::string name{};       // The provider's name, which must not be empty.
  Rank rank = Rank::kFile;  // Or kPreset, or kLive.
  KeysAndTexts values{};  // An option with `.merge` may have several in a row.
  std::string actor{};    // Who asked, for explanations and for Change::actor.
  bool ignore_unknown = false;  // Skips keys that name no option.

  // Changes only the keys in `values` and `removed`, and keeps the others. Give
  // the same `rank`, and spell each key, as before.
  bool partial = false;
  std::vector<std::string> removed{};

  // For a store that keeps its values even if knobs refuses them. They are then
  // tried again after each commit, and Config::Sources has the error. A refused
  // partial call does not hold up the next.
  bool retry = false;

  // A call with no values then empties the provider, and does not withdraw it.
  bool keep_place = false;
};

// Which environment variables options read, unless their spec names one.
struct EnvPolicy {
  // Goes before each variable that is made from a name or an alias.
  std::string prefix{};

  // If this is false, no variable is made from a name or an alias.
  bool automatic = true;

  // The policy passes over options whose names begin with one of these, in any
  // case. This is for a library's options, such as "jax_".
  std::vector<std::string> keep{};
};

// A change of an option's process-wide value. The values are text, as ReadText
// gives it. A secret's text is "<secret>", and a bad variable's is "<error>".
struct Change {
  std::string name;
  std::string before;
  std::string after;
  std::string origin;  // Where `after` comes from, for people.
  std::string actor;   // Who asked for the change, if that was given.
};

struct Outcome {
  std::vector<Change> changed;  // In the order of name.

  // The names that Config::NeedsRestart gives after the commit.
  std::vector<std::string> needs_restart;

  // The keys that name no option and were skipped, up to 10,000.
  std::vector<std::string> ignored;

  // The options that a file or provider gave a new value, or a partial call any
  // value, which a higher source hides.
  std::vector<std::string> hidden{};
};

KNOBS_INTERNAL_END_PUBLIC
