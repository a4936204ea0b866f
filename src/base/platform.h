// What differs between Linux and macOS: the environment, shared libraries,
// which may be unloaded while knobs points into them, and the exit of threads.

#pragma once

#include <pthread.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/errors.h"

#ifdef __APPLE__
// Compilers register the destructors of thread_local objects with this.
extern "C" void _tlv_atexit(void (*destructor)(void*), void* object);
#endif

KNOBS_INTERNAL_BEGIN

// These are for environment variables.
std::optional<std::string> GetVariable(const std::string& name);
absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text);
void ForEachVariable(
    absl::FunctionRef<void(std::string_view name, std::string_view text)> use);
std::vector<std::string> VariableNames();

// For tests. While its result lives, the first hides from Variables::Get each
// variable that keeps the text which it has now. The second shows one again.
std::shared_ptr<const void> HideVariables();
std::shared_ptr<const void> ShowVariable(const std::string& name);

// Looks up the variables for one call of knobs. Each getenv walks the whole
// environment, so after the first few lookups this uses a copy.
class Variables {
 public:
  std::optional<std::string> Get(const std::string& name);

 private:
  int lookups_ = 0;
  std::unique_ptr<std::unordered_map<std::string, std::string>> copy_;
};

// Stops the shared library that holds `address` from ever being unloaded.
//
// Unless StaysLoaded is true already, this takes the loader's lock. Another
// thread may hold that lock and be waiting for this one. It also fails silently
// on a library that dlclose is unloading. So call it only to define an option.
void KeepLoaded(const void* address);

// Returns the path of the shared library that holds `address`, or "the
// program".
std::string LibraryOf(const void* address);

// True if `address` is in the program, in knobs or in a library that KeepLoaded
// has kept. This takes no lock.
bool StaysLoaded(const void* address);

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
