// Definitions that were computed from other options, their *inputs*.

#pragma once

#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Call this after changing what defaults see, as a saver or a ScopedEnv may. An
// option whose inputs may differ now forgets its first reading. Its next use
// compares them, and evaluates the definition again if it must.
void ReviewComputedDefinitions();

// Warns of each default in force whose input a flag, file, preset or SetDefault
// has changed.
void WarnOfChangedInputs();

KNOBS_INTERNAL_END
