// Work to do as a thread exits.

#pragma once

#include <algorithm>

#include "base/os/os.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN

// Calls `cleanup` once as this thread exits. A later destructor may use knobs,
// and ask for another call.
inline void AtThreadExit(void (*cleanup)()) {
  ThreadState& thread = ThisThread();
  auto* const end = thread.cleanups + thread.cleanup_count;
  if (std::find(thread.cleanups, end, cleanup) != end) return;
  *end = cleanup;
  ++thread.cleanup_count;
  os::RunCleanupsAtThreadExit();
}

KNOBS_INTERNAL_END
