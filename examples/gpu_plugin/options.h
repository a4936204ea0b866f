// The options that decide what is compiled. The host and the plugin each have
// them, and need share no registry.

#pragma once

#include "knobs/option.h"

KNOBS_OPTION(int, gpu_unroll, 1, "How far to unroll loops.", .min = 1,
             .mutability = knobs::Mutability::kProcess, .tags = {"codegen"});
KNOBS_OPTION(bool, gpu_fast_math, false, "Allows inexact sums.",
             .tags = {"codegen"});
