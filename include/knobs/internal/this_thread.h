// How inline code finds its thread's state.
//
// A compiler finds a thread-local's address once in a function, and keeps it.
// But a fiber may go on in that function on another thread. So these functions
// find the state in ways that the compiler must repeat at each call.

#pragma once

#include <cstdint>

#include "absl/base/attributes.h"
#include "knobs/internal/thread_state.h"

// In a program, the state is at a fixed distance from the thread pointer. Code
// that may be in a shared library must make a call.
#if defined(__GLIBC__) && defined(__LP64__) && \
    (defined(__PIE__) || !defined(__PIC__))
#define KNOBS_INTERNAL_IN_PROGRAM
#endif

KNOBS_INTERNAL_BEGIN
// clang-format off

#if defined(KNOBS_INTERNAL_IN_PROGRAM) && defined(__x86_64__)

// Each instruction is in AT&T's syntax and in Intel's.
#define KNOBS_INTERNAL_LOAD_DISTANCE                               \
  "{movq " KNOBS_INTERNAL_THREAD_SYMBOL "@gottpoff(%%rip), %0"     \
  "|mov %0, QWORD PTR " KNOBS_INTERNAL_THREAD_SYMBOL "@gottpoff[rip]}\n\t"

ABSL_ATTRIBUTE_ALWAYS_INLINE inline ThreadState& ThisThread() {
  ThreadState* state = nullptr;
  __asm__ volatile(KNOBS_INTERNAL_LOAD_DISTANCE
                   "{addq %%fs:0, %0|add %0, QWORD PTR fs:0}" : "=r"(state));
  return *state;
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline const CachedPointer* ThisThreadsTable() {
  const CachedPointer* table = nullptr;
  __asm__ volatile(KNOBS_INTERNAL_LOAD_DISTANCE
                   "{movq %%fs:(%0), %0|mov %0, QWORD PTR fs:[%0]}"
                   : "=r"(table) : : "memory");
  return table;
}

#else
#if defined(KNOBS_INTERNAL_IN_PROGRAM) && defined(__aarch64__)

ABSL_ATTRIBUTE_ALWAYS_INLINE inline ThreadState& ThisThread() {
  intptr_t distance = 0;
  __asm__("adrp %0, :gottprel:" KNOBS_INTERNAL_THREAD_SYMBOL "\n\t"
          "ldr %0, [%0, #:gottprel_lo12:" KNOBS_INTERNAL_THREAD_SYMBOL "]"
          : "=r"(distance));
  char* thread = nullptr;
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(thread));
  return *reinterpret_cast<ThreadState*>(thread + distance);
}

#else

[[gnu::noinline, gnu::visibility("hidden")]] inline ThreadState& ThisThread() {
  ThreadState* state = &this_thread;
  __asm__ volatile("" : "+r"(state));  // Two calls may give two results.
  return *state;
}

#endif

ABSL_ATTRIBUTE_ALWAYS_INLINE inline const CachedPointer* ThisThreadsTable() {
  return ThisThread().pointers;
}

#endif

// clang-format on
KNOBS_INTERNAL_END
