// When an option's value may change.
//
//   KNOBS_OPTION(int, app_port, 80, "Port.",
//                .mutability = knobs::Mutability::kStartup);

// IWYU pragma: private, include "knobs/define.h"

#pragma once

#include <cstdint>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

enum class Mutability : uint8_t {
  kScoped,   // May be set for the process and overridden on a thread.
  kProcess,  // May be set for the process; no overrides.
  kStartup,  // No overrides, and no different value once it has been read.
};

KNOBS_INTERNAL_END_PUBLIC
