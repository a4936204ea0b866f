// The process: its output, its errors and the exit of its threads.

#pragma once

#include <pthread.h>

#include <cerrno>
#include <string_view>

#include "absl/status/status.h"
#include "base/text.h"

#ifdef __APPLE__
// Compilers register the destructors of thread_local objects with this.
extern "C" void _tlv_atexit(void (*destructor)(void*), void* object);
#endif

KNOBS_INTERNAL_BEGIN

absl::Status ErrnoStatus(int number = errno);

absl::Status Print(std::string_view text);  // To standard output.
[[noreturn]] void Fatal(std::string_view message);
inline void DieUnlessOk(const absl::Status& status) {
  if (!status.ok()) Fatal(ToStd(status.message()));
}

// Calls `kCleanup` as this thread exits, while its thread-locals still exist. A
// later destructor may use knobs, and ask for another call.
template <void (*kCleanup)()>
void AtThreadExit() {
#ifdef __APPLE__
  // macOS frees the thread-locals before it runs the destructor of a newer key.
  _tlv_atexit([](void* /*unused*/) { kCleanup(); }, nullptr);
#else
  // A local static's guard could stay locked in a forked child. pthread_once
  // cannot.
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  pthread_once(&once, [] {
    const auto run = [](void* /*unused*/) { kCleanup(); };
    if (pthread_key_create(&key, run) != 0) Fatal("out of thread-local keys");
  });
  pthread_setspecific(key, &key);
#endif
}

KNOBS_INTERNAL_END
