#ifndef KNOBS_SRC_REGISTRY_PRESETS_H_
#define KNOBS_SRC_REGISTRY_PRESETS_H_

#include <string_view>

#include "registry/proposal.h"

namespace knobs::internal {

void ProposePreset(std::string_view name, Proposal& proposal);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_PRESETS_H_
