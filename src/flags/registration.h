// Keeps Abseil's flags in step with the options, from RegisterAbslFlags on.

#ifndef KNOBS_SRC_FLAGS_REGISTRATION_H_
#define KNOBS_SRC_FLAGS_REGISTRATION_H_

#include <string_view>

#include "absl/status/status.h"

namespace knobs::internal {

// Commits one flag that Abseil has set, and checks the rules if `rules`.
absl::Status GiveNow(std::string_view name, std::string_view text, bool rules);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_FLAGS_REGISTRATION_H_
