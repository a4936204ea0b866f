// Saves and restores options. ConfigSaver, the leak check and absl::FlagSaver
// all use this.

#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

// Brings each adopted option up to date with its flag.
void FollowAdoptedFlags();

class Checkpoint {
 public:
  // Saves every option, the presets, the named sources and the policy for
  // variables. This evaluates no definition.
  Checkpoint();

  // Saves one option.
  explicit Checkpoint(Entry& entry);

  // Returns the saved state. An option that came later has its first one.
  State Saved(const Entry& entry) const;

  // True if a source has changed the option's layers since they were saved.
  // Reading the environment for the first time does not count as a change.
  bool HasChanged(const Entry& entry, const State& now) const;

  // What to do for an option that first read its variable after it was saved.
  enum class FirstReading : uint8_t { kKeep, kForget };

  // Restores these options without asking checks, rules or latches.
  void Restore(const std::vector<Entry*>& entries, FirstReading reading) const;

  // Restores which files are loaded, and the place of each named source.
  void RestoreSources() const;

  // Restores all that was saved, and retires the options that Config::Define
  // and AdoptAbslFlags have made since.
  void RestoreAll();

 private:
  std::unordered_map<const Entry*, State> states_;
  Presets presets_;
  NamedSources sources_;
  const EnvPolicy* env_policy_ = nullptr;
};

KNOBS_INTERNAL_END
