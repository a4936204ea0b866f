// How options enter and leave the registry.

#ifndef KNOBS_SRC_REGISTRY_DEFINITION_H_
#define KNOBS_SRC_REGISTRY_DEFINITION_H_

#include <atomic>

#include "registry/entry.h"

namespace knobs::internal {

// Evaluates a KNOBS_OPTION's arguments, unless that is done. Fatal if they are
// invalid, or if the default needs the option's own value.
void DescribeNow(Entry& entry);
inline void EnsureDescribed(Entry& entry) {
  if (entry.phase.load(std::memory_order_acquire) != Entry::Phase::kDescribed) {
    DescribeNow(entry);
  }
}

// These two need the lock.
void DescribeAll();
void Retire(Entry& entry);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_DEFINITION_H_
