// The options that both extension modules read.

#pragma once

#include "knobs/option.h"

KNOBS_OPTION(bool, rt_enable_x64, false, "Computes in 64 bits.",
             .in_fingerprint = true);
KNOBS_OPTION(int, rt_threads, 2, "Threads for one kernel.", .min = 1,
             .max = 64);
