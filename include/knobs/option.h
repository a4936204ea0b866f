// All of "knobs/define.h", and the parts that need absl::Status.
//
//   KNOBS_OPTION(int, app_threads, 4, "Worker threads.", .min = 1);
//
//   absl::Status status = app_threads.Set(8);

#pragma once

#include "absl/status/status.h"
#include "knobs/define.h"  // IWYU pragma: export
#include "knobs/spec.h"    // IWYU pragma: export
