// Evaluates the arguments of each option when they are first needed.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "core/derivation.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Evaluates a KNOBS_OPTION's arguments, with no lock held. Another thread that
// needs the same option waits. This is fatal if the definition is invalid, or
// if the default needs the option's own value.
void Evaluate(Entry& entry);
inline void EvaluateOnce(Entry& entry) {
  if (!entry.evaluated()) Evaluate(entry);
}

// Evaluates every option, except those that are waiting for this thread.
void EvaluateAll();

// The same for the options that are written with `.aliases` or `.env`, whose
// other names are unknown until then.
void EvaluateOtherNames();

// The same for those that are written with `.secret`, or that hold records.
void EvaluateSecrets();

// The domain of an option that is not evaluated yet.
Domain DomainOf(const Entry& entry, const Arguments& arguments);

// Checks all of a spec but its bounds and aliases.
absl::Status CheckSpec(const Domain& domain);

// Validates a definition, all but its aliases. It does not run the user's
// check. `formula` is the one that gave the arguments, if any did.
absl::StatusOr<Evaluated> CompleteDefinition(Entry& entry, Arguments& arguments,
                                             Formula* formula = nullptr);

// Puts "cannot define NAME at SITE" before an error's message.
absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason);

KNOBS_INTERNAL_END
