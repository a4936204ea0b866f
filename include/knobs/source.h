// Where an option's value comes from.
//
//   if (explanation.winner.source == knobs::Source::kFlag) ...

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <cstdint>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// Lowest rank first. kFlag and kCode share a rank, except that a provider's
// live value is a kCode that outranks both.
enum class Source : uint8_t {
  kDefault,
  kPreset,
  kFile,
  kEnvironment,
  kFlag,
  kCode,
  kOverride,
};

KNOBS_INTERNAL_END_PUBLIC
