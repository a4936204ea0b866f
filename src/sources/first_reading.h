// What an option needs before its value can be read: its definition, its
// variable and, for a kStartup option, a latch.

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "base/variables.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Evaluates the option's definition and reads its variable, unless that is
// done. Until this returns, the option's own parser and check read it as if it
// had no variable. For an adopted flag, every call also follows the flag.
void ReadEnvironmentOnce(Entry& entry, Variables& variables);
void ReadEnvironmentOnce(Entry& entry);

// Calls ReadEnvironmentOnce, and returns the options' process-wide values at
// one instant.
std::vector<LayerPtr> GlobalWinners(absl::Span<Entry* const> entries);

// These return the process-wide value, and the value that a default sees. Both
// latch a kStartup option. The layer may have an error.
LayerPtr ReadAndLatch(Entry& entry);
LayerPtr ReadForDefault(Entry& entry);

// Evaluates the definition if there is none, or if it read options that a saver
// or ScopedEnv has since changed.
void UpdateDefinition(Entry& entry);

// Returns the default for help and tables.
LayerPtr CurrentDefault(Entry& entry);

KNOBS_INTERNAL_END
