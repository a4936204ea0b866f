// Leaves a forked child with a registry that works.

#pragma once

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Call this before the program's own calls of pthread_atfork. The
// program's handlers then run outside knobs' locks, and may use options.
void InstallForkHandlers();

KNOBS_INTERNAL_END
