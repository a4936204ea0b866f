#include "base/locks.h"

#include "absl/base/attributes.h"

namespace knobs::internal {

ABSL_CONST_INIT Mutex commit_mutex;
ABSL_CONST_INIT Mutex mirror_mutex;
ABSL_CONST_INIT Mutex registry_mutex;

}  // namespace knobs::internal
