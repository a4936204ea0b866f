// How inline code finds its thread's state.
//
// A compiler finds a thread-local's address once in a function, and keeps it.
// But a fiber may go on in that function on another thread. So these functions
// find the state in ways that the compiler must repeat at each call.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#ifdef _MSC_VER
#include <intrin.h>
#endif

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/thread_state.h"

// In a program, the state is at a fixed distance from the thread pointer, which
// the linker knows. For code that may be in a shared library, only the loader
// can tell.
#if defined(__GLIBC__) && defined(__LP64__)
#define KNOBS_INTERNAL_HAS_DISTANCE
#if defined(__PIE__) || !defined(__PIC__)
#define KNOBS_INTERNAL_IN_PROGRAM
// Makes the compiler forget what it knows of a variable's value.
#define KNOBS_INTERNAL_FORGET(variable) __asm__ volatile("" : "+r"(variable))
#endif
#endif

KNOBS_INTERNAL_BEGIN
// clang-format off

#ifndef _WIN32
// In C++17, `thread_local` would test for an initialiser at every use.
extern __thread ThreadState this_thread __asm__(KNOBS_INTERNAL_THREAD_SYMBOL);
#endif

#if defined(KNOBS_INTERNAL_HAS_DISTANCE) && defined(__x86_64__)

// Each instruction is in AT&T's syntax and in Intel's.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline char* FromThreadPointer(intptr_t distance) {
  char* address = nullptr;
  __asm__ volatile("{addq %%fs:0, %0|add %0, QWORD PTR fs:0}"
                   : "=r"(address) : "0"(distance));
  return address;
}

// No two live threads have the same.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline const void* ThisThreadsId() {
  const void* pointer = nullptr;
  __asm__ volatile("{movq %%fs:0, %0|mov %0, QWORD PTR fs:0}" : "=r"(pointer));
  return pointer;
}

#ifdef KNOBS_INTERNAL_IN_PROGRAM

ABSL_ATTRIBUTE_ALWAYS_INLINE inline intptr_t DistanceToState() {
  intptr_t distance = 0;
  __asm__ volatile("{movq " KNOBS_INTERNAL_THREAD_SYMBOL "@gottpoff(%%rip), %0"
                   "|mov %0, QWORD PTR " KNOBS_INTERNAL_THREAD_SYMBOL "@gottpoff[rip]}"
                   : "=r"(distance));
  return distance;
}

#else

// Each library has its own. It stays 0 if the distance differs among threads.
[[gnu::visibility("hidden")]] inline std::atomic<intptr_t> fixed_distance{0};

// The loader fixes the distance for each library that is loaded at the start,
// and for later ones while it has room to spare. The second word of the
// variable's TLS descriptor is then that distance. If this code ends up in a
// program, the linker puts the distance in place of the descriptor's address.
//
// The descriptor asks for that room, which glibc caps at 512 bytes for all
// libraries. The initial-exec model would be simpler, but it has no cap, and
// makes dlopen fail when there is no room.
[[gnu::noinline, gnu::visibility("hidden")]]
inline intptr_t FindDistance() {
  const intptr_t distance =
      reinterpret_cast<intptr_t>(&this_thread) -
      reinterpret_cast<intptr_t>(ThisThreadsId());
  const intptr_t* descriptor = nullptr;
  __asm__("{leaq " KNOBS_INTERNAL_THREAD_SYMBOL "@tlsdesc(%%rip), %0"
          "|lea %0, " KNOBS_INTERNAL_THREAD_SYMBOL "@tlsdesc[rip]}"
          : "=a"(descriptor));
  if (reinterpret_cast<intptr_t>(descriptor) == distance ||
      descriptor[1] == distance)
    fixed_distance.store(distance, std::memory_order_relaxed);
  return distance;
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline intptr_t DistanceToState() {
  const intptr_t distance = fixed_distance.load(std::memory_order_relaxed);
  return ABSL_PREDICT_TRUE(distance != 0) ? distance : FindDistance();
}

#endif

ABSL_ATTRIBUTE_ALWAYS_INLINE inline ThreadState& ThisThread() {
  return *reinterpret_cast<ThreadState*>(FromThreadPointer(DistanceToState()));
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline const CachedPointer* ThisThreadsTable() {
  const CachedPointer* table = nullptr;
  __asm__ volatile("{movq %%fs:(%1), %0|mov %0, QWORD PTR fs:[%1]}"
                   : "=r"(table) : "r"(DistanceToState()) : "memory");
  return table;
}

#else
#ifdef _WIN32

// Each thread has a table of the modules' thread-local blocks. No module can
// name another's thread-local, so the one with knobs says where its state is.
struct ThreadStatePlace {
  size_t module;
  size_t offset;
};
KNOBS_INTERNAL_EXPORTED extern ThreadStatePlace thread_state_place;

ABSL_ATTRIBUTE_ALWAYS_INLINE inline ThreadState& ThisThread() {
#ifdef _MSC_VER
  char* const* blocks = reinterpret_cast<char* const*>(__readgsqword(0x58));
#else
  char* const* blocks = nullptr;
  __asm__ volatile("{movq %%gs:0x58, %0|mov %0, QWORD PTR gs:0x58}" : "=r"(blocks));
#endif
  return *reinterpret_cast<ThreadState*>(blocks[thread_state_place.module] +
                                         thread_state_place.offset);
}

#elif defined(KNOBS_INTERNAL_IN_PROGRAM) && defined(__aarch64__)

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

ABSL_ATTRIBUTE_ALWAYS_INLINE inline const void* ThisThreadsId() {
  return &ThisThread();
}

#endif

// clang-format on
KNOBS_INTERNAL_END
