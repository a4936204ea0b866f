// The version of knobs, for code that builds against several.
//
//   #if KNOBS_VERSION >= 10100  // 1.1.0 or later.

#pragma once

#include "absl/base/config.h"
#include "knobs/internal/compiler.h"

#if defined(ABSL_LTS_RELEASE_VERSION) && ABSL_LTS_RELEASE_VERSION < 20220623
#error "knobs needs Abseil 20220623 or later."
#endif

// major * 10000 + minor * 100 + patch. The build reads the version from here.
#define KNOBS_VERSION 10200

// Inline code knows the library's layouts, which may change with each minor
// version. The inline namespace makes a mix of versions fail to link.
//
// Its ABI tag goes into the symbol of every variable whose type is from knobs.
// Without the tag, a global option named `umask` would replace libc's function.
//
// The first pair of macros opens and closes `knobs`, and the second pair
// `knobs::internal`. Always use them: after a plain `namespace
// knobs::internal`, clang leaves the version out of its symbols.
// clang-format off
#define KNOBS_INTERNAL_BEGIN_PUBLIC \
  namespace knobs { inline namespace v1_2 KNOBS_INTERNAL_ABI_TAG {
#define KNOBS_INTERNAL_END_PUBLIC } }
#define KNOBS_INTERNAL_BEGIN KNOBS_INTERNAL_BEGIN_PUBLIC namespace internal {
#define KNOBS_INTERNAL_END } KNOBS_INTERNAL_END_PUBLIC
// clang-format on

// The symbol of internal::this_thread, for assembly. It is the name that the
// compiler would choose, so a linker's pattern for knobs' symbols matches it.
#define KNOBS_INTERNAL_THREAD_SYMBOL "_ZN5knobs4v1_28internal11this_threadE"
