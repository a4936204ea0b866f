// Which names an option may take.

#ifndef KNOBS_SRC_REGISTRY_NAMING_H_
#define KNOBS_SRC_REGISTRY_NAMING_H_

#include <string_view>

#include "absl/status/status.h"
#include "registry/entry.h"

namespace knobs::internal {

// True for Abseil's own flags and the --knobs_* flags.
bool IsReservedName(std::string_view name);

// Whether a new option may take `name`, or its aliases. These need the lock.
absl::Status CheckName(std::string_view name, const Type& type);
absl::Status CheckAliases(const Entry& entry);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_NAMING_H_
