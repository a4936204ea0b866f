// A place in the program's source, for explanations and errors.

#pragma once

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

struct CallSite {
  // As a default argument, this gives the caller's place.
  static constexpr CallSite Here(const char* file = __builtin_FILE(),
                                 int line = __builtin_LINE()) {
    return {file, line};
  }

  // These have no initialisers, which would cost every guard two stores.
  const char* file;
  int line;
};

KNOBS_INTERNAL_END
