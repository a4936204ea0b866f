// Turns the arguments of KNOBS_OPTION or Config::Define into a Definition.

#pragma once

#include "absl/status/status.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Evaluates a KNOBS_OPTION's arguments once, with no lock held. Another thread
// that needs the same option waits. This is fatal if the definition is invalid,
// or if the default needs the option's own value.
void Evaluate(Entry& entry);
inline void EvaluateOnce(Entry& entry) {
  if (!entry.has_definition()) Evaluate(entry);
}

// Evaluates every option, except those that are waiting for this thread.
void EvaluateAll();

// Evaluates only the options that are written with `.aliases`. Their names are
// unknown until then.
void EvaluateOptionsWithAliases();

// Replaces a definition that read options which have other values now, unless
// another thread has done so. The option must not be ready.
void EvaluateAgain(Entry& entry, const Definition& outdated);

// Validates `definition` and fills in what is derived from it. It does not
// check the aliases, or run the user's check on the default. `bad_input` is the
// error of an option that the definition read.
absl::Status CompleteDefinition(Entry& entry, Definition& definition,
                                const Value& default_value,
                                const absl::Status& bad_input = {});

// Puts "cannot define NAME at SITE" before an error's message.
absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason);

KNOBS_INTERNAL_END
