// The version of knobs, for code that builds against several.
//
//   #if KNOBS_VERSION >= 10100  // 1.1.0 or later.

#ifndef KNOBS_VERSION_H_
#define KNOBS_VERSION_H_

#include "absl/base/config.h"

#if defined(ABSL_LTS_RELEASE_VERSION) && ABSL_LTS_RELEASE_VERSION < 20220623
#error "knobs needs Abseil 20220623 or later."
#endif

// major * 10000 + minor * 100 + patch. The build reads the version from here.
#define KNOBS_VERSION 10100

// Inline code knows the library's layouts, which may change with each minor
// version. This namespace makes a mix of versions fail to link.
#define KNOBS_INTERNAL_NAMESPACE v1_1

// The ABI tag goes into the symbol of every variable whose type is from knobs.
// Without it, a global option named `umask` would replace libc's function.
//
// Once `internal` and `testing` are declared here, `namespace knobs::internal`
// reopens the namespace inside the versioned one.
namespace knobs {
inline namespace KNOBS_INTERNAL_NAMESPACE __attribute__((abi_tag)) {
  namespace internal {}
  namespace testing {}
}  // namespace KNOBS_INTERNAL_NAMESPACE
}  // namespace knobs

#endif  // KNOBS_VERSION_H_
