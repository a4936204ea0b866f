// Every call into the operating system, apart from the mutex in locks.h.

#ifndef KNOBS_SRC_BASE_PLATFORM_H_
#define KNOBS_SRC_BASE_PLATFORM_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text.h"

namespace knobs::internal {

absl::Status ToStatus(std::error_code error);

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

// The errors of these two functions give the cause, but not the path.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Writes `contents` durably to a new file beside `path`, and returns its name.
absl::StatusOr<std::string> WriteBeside(const std::string& path,
                                        std::string_view contents);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_BASE_PLATFORM_H_
