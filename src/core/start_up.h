// Has all of the options read the environment: at start-up, which also checks
// every value, and again when it has changed.

#pragma once

#include <atomic>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/environment.h"
#include "core/proposal.h"
#include "knobs/source.h"

KNOBS_INTERNAL_BEGIN

// Reads these options' variables again, in one commit.
absl::Status ReloadEnvironment(absl::Span<Entry* const> entries,
                               CommitMode mode);

// Has these options read their variables at their next use, as if for the first
// time. So no check and no frozen value can refuse the result.
void ForgetEnvironment(absl::Span<Entry* const> entries);

// This evaluates no default, so none can read a variable of the old policy.
absl::Status ChangeEnvPolicy(EnvPolicy policy);

// Proposes a new reading of a secret file, for the options that name it. `file`
// must outlive the commit.
void ProposeSecretFile(const SecretFile& file, Proposal& proposal);

// Evaluates and initializes every option, with one walk over the environment.
void InitializeAll();

// How Config::Validate ends the parse of another library's parser.
struct ParseHooks {
  void (*propose_rest)(Proposal& proposal);
  absl::Status (*end)(const absl::Status& of_commit);
};
KNOBS_INTERNAL_EXPORTED extern std::atomic<const ParseHooks*> parse_hooks;

// What a bad variable is while a flag hides it.
enum class HiddenByFlag : uint8_t { kWarning, kError };

// Commits what `propose` proposes, which ends start-up. It fails on every bad
// value, even a hidden variable, and on each required option that has no value.
// This also warns of variables that are one typo from an option's, or that an
// adopted flag shares. Call InitializeAll first.
absl::Status CommitAtStartUp(absl::FunctionRef<void(Proposal&)> propose,
                             HiddenByFlag hidden);

KNOBS_INTERNAL_END
