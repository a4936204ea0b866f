// Where an option's value comes from.
//
//   if (explanation.winner.source == knobs::Source::kFlag) ...

// IWYU pragma: private, include "knobs/config.h"

#ifndef KNOBS_SOURCE_H_
#define KNOBS_SOURCE_H_

#include <cstdint>

#include "knobs/version.h"

namespace knobs {
inline namespace KNOBS_INTERNAL_NAMESPACE {

// Lowest rank first. kFlag and kCode share a rank.
enum class Source : uint8_t {
  kDefault,
  kPreset,
  kFile,
  kEnvironment,
  kFlag,
  kCode,
  kOverride,
};

}  // namespace KNOBS_INTERNAL_NAMESPACE
}  // namespace knobs

#endif  // KNOBS_SOURCE_H_
