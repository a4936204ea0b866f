// Definitions that read other options. Such a definition is a formula. knobs
// records what each evaluation reads, and keeps the result for as long as those
// inputs stay the same, as a spreadsheet or a build system does.

#pragma once

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/validation.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// The result of running a definition's arguments once.
struct Formula {
  // A read that is direct is not recorded, so pause those to know every input.
  void Run(const Entry& entry, void (*evaluate)(Arguments&),
           UserCodeScope::Running running, Scenario* scenario = nullptr);

  bool ReadSecret() const;

  std::optional<Arguments> arguments;
  std::vector<Reading> inputs;
  absl::Status bad_input;
};

// Keeps direct reads paused while it lives.
class TraceAllReads {
 public:
  TraceAllReads();
  TraceAllReads(const TraceAllReads&) = delete;
  ~TraceAllReads();
};

// Validates what a formula gave. `domain` has the option's choices. An invalid
// default is no fatal mistake here, because its inputs may yet change.
DerivationPtr MakeDerivation(Entry& entry, Domain domain, Formula& formula);

// Evaluates a derived option's definition again.
DerivationPtr Derive(Entry& entry, UserCodeScope::Running running,
                     Scenario* scenario = nullptr);

// True if `read` gives each input the same as the derivation had. It stops at
// the first that differs, so it reads only what an evaluation would.
bool StillHolds(const Derivation& derivation,
                absl::FunctionRef<Reading(Entry&, Overrides)> read);

// Returns `layer` if it passes the user's check, and the bounds of `derivation`
// if that is not null. Otherwise it returns an error with the value of `other`.
LayerPtr CheckedLayer(const LayerPtr& layer, const Derivation* derivation,
                      const Layer& other);

// What a definition is given for an option that is waiting for that definition.
Reading CycleAt(const Layer& last_value);

KNOBS_INTERNAL_END
