// Saves and restores options. ConfigSaver, the leak check and absl::FlagSaver
// all use this.

#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Brings each adopted option up to date with its flag.
void FollowAdoptedFlags();

// How many times Checkpoint::RestoreAll has been called. Whoever keeps state
// outside the core can tell from this that it no longer holds.
uint64_t RestoreCount();

// Takes away every source, and every value but the defaults, with no checks.
void ClearSources();

class Checkpoint {
 public:
  // Saves every option, the presets, the named sources and the policy for
  // variables. This evaluates no definition.
  Checkpoint();

  // Saves one option.
  explicit Checkpoint(Entry& entry);

  bool WasInitialized(const Entry& entry) const;

  // True if a source has changed the option's layers since they were saved.
  // What the option found when it was initialized does not count.
  bool HasChanged(const Entry& entry) const;

  // What to do for an option that was initialized after it was saved.
  enum class Initialization : uint8_t { kKeep, kUndo };

  // Restores these options, whatever checks and rules say and even if they are
  // frozen.
  void Restore(const std::vector<Entry*>& entries, Initialization since) const;

  // Restores the records of the named sources, but no option.
  void RestoreSources() const;

  // Restores all that was saved, and retires the options that Config::Define
  // and AdoptAbslFlags have made since, unless it is to keep them.
  void RestoreAll(bool keep_definitions = false);

 private:
  struct Shared;

  // An option that came later has its first state. The result has no default if
  // the option had no state of its own.
  State Saved(const Entry& entry) const;

  // Returns `saved` with what initializing the option has added in `now`.
  State WithInitialization(State saved, const State& now) const;

  std::unordered_map<const Entry*, State> states_;
  std::shared_ptr<const Shared> shared_;  // Null if one option was saved.
};

KNOBS_INTERNAL_END
