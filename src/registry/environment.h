// Options' environment variables.

#ifndef KNOBS_SRC_REGISTRY_ENVIRONMENT_H_
#define KNOBS_SRC_REGISTRY_ENVIRONMENT_H_

#include "registry/entry.h"

namespace knobs::internal {

// The layer that the environment gives now: a value, a fault, or neither if no
// variable is set. The option's `check` has not seen the value.
Layer ReadVariables(Entry& entry);

// Turns the layer's value into a fault if the option's `check` refuses it.
void CheckLayer(const Entry& entry, Layer& layer);

// A layer with a fault if the option's `check` refuses its default.
Layer CheckDefault(const Entry& entry);

// Describes the option and reads its variables, unless that is done. Needs the
// lock.
void Load(Entry& entry);

// Warns, once each, of variables that are one slip away from an option's.
void WarnOfMisspeltVariables();

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_ENVIRONMENT_H_
