// A cache key that changes when an option marked `.in_fingerprint` does.
//
//   KNOBS_OPTION(bool, app_x64, false, "Wide floats.", .in_fingerprint = true);
//
//   Kernel& kernel = compiled_kernels[knobs::Fingerprint()];

// IWYU pragma: private, include "knobs/context.h"

#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "absl/base/optimization.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN_PUBLIC
namespace internal {
uint64_t ComputeFingerprint();
}  // namespace internal

// Hashes the names of the marked options and their values on this thread. The
// result is the same in every process, build and release of knobs;
// docs/reference.md defines it. It is not a cryptographic hash.
[[nodiscard]] inline uint64_t Fingerprint() {
  const internal::ThreadState& thread = internal::ThisThread();
  const bool cached =
      thread.fingerprint_top == thread.top &&
      thread.fingerprint_version ==
          internal::fingerprint_version.load(std::memory_order_acquire);
  return ABSL_PREDICT_TRUE(cached) ? thread.fingerprint
                                   : internal::ComputeFingerprint();
}

// The same over the options that have `tag`, marked or not, so that options
// which a plugin adds leave the key alone. It is worked out at each call.
[[nodiscard]] uint64_t FingerprintOf(std::string_view tag);

KNOBS_INTERNAL_END_PUBLIC
