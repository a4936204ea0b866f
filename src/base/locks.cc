#include "base/locks.h"

#include "absl/base/attributes.h"

KNOBS_INTERNAL_BEGIN

ABSL_CONST_INIT Mutex commit_mutex;
ABSL_CONST_INIT Mutex mirror_mutex;
ABSL_CONST_INIT Mutex registry_mutex;

KNOBS_INTERNAL_END
