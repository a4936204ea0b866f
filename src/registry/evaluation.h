// Evaluates the arguments of each KNOBS_OPTION when they are first needed.

#pragma once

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

KNOBS_INTERNAL_END
