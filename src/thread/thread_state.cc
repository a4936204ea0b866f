#include "knobs/internal/thread_state.h"

KNOBS_INTERNAL_BEGIN

// Link-time optimisation cannot see the uses in ThisThread's assembly.
[[gnu::used]] __thread ThreadState this_thread;

alignas(kCacheLine) Shortcut zeros[2];
alignas(kCacheLine) std::atomic<uint64_t> fingerprint_version{1};

KNOBS_INTERNAL_END
