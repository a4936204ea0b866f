// Reads that need the registry: the first, and those by name.

#ifndef KNOBS_SRC_REGISTRY_RESOLVE_H_
#define KNOBS_SRC_REGISTRY_RESOLVE_H_

#include "absl/status/status.h"
#include "knobs/internal/read.h"
#include "registry/entry.h"

namespace knobs::internal {

// The process-wide value, as the program reads it: loads the option and latches
// it. Fatal if the value would come from a bad variable.
BoxPtr Resolve(Entry& entry);

// The word that a read should load, or null if the read needs Resolve.
const Word* FindSource(const Entry& entry, Reach reach);

// This thread's value, as the program reads it.
BoxPtr ReadBox(Entry& entry);

// The error that would make this thread's read fatal.
absl::Status CheckReadable(Entry& entry);

// The value on this thread and its origin, or the bad variable in its place.
// This is no read: it latches nothing and is never fatal.
Layer Peek(Entry& entry);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_RESOLVE_H_
