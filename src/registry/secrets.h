// Keeps secrets out of the errors that the user's checks and rules return.

#ifndef KNOBS_SRC_REGISTRY_SECRETS_H_
#define KNOBS_SRC_REGISTRY_SECRETS_H_

#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/domain.h"

namespace knobs::internal {

using ValuesUnderTest = std::vector<std::pair<const Domain*, const Value*>>;

// Makes the error's message printable, and replaces the text of each secret in
// it: those in force on this thread, and those among `values`.
absl::Status HideSecrets(const absl::Status& error,
                         const ValuesUnderTest& values);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_SECRETS_H_
