// The process: its output, environment, shared libraries and threads.

#pragma once

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN

absl::Status ErrnoStatus(int number = errno);

absl::Status Print(std::string_view text);  // To standard output.
void Warn(std::string_view message);
[[noreturn]] void Fatal(std::string_view message);
inline void WarnUnlessOk(const absl::Status& status) {
  if (!status.ok()) Warn(ToStd(status.message()));
}
inline void DieUnlessOk(const absl::Status& status) {
  if (!status.ok()) Fatal(ToStd(status.message()));
}

std::optional<std::string> GetVariable(const std::string& name);
absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text);
std::vector<std::string> VariableNames();

// Stops the shared library that holds `address` from ever being unloaded. This
// takes the loader's lock, so do not call it under registry_mutex.
void KeepLoaded(const void* address);

// Calls `cleanup` as this thread exits, after its thread_local destructors. A
// thread has one cleanup, which may ask to be called again.
void AtThreadExit(void (*cleanup)());

KNOBS_INTERNAL_END
