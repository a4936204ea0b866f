#include "registry/named_sources.h"

#include "absl/base/attributes.h"

KNOBS_INTERNAL_BEGIN

ABSL_CONST_INIT std::atomic<uint64_t> sources_version{0};

KNOBS_INTERNAL_END
