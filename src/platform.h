// Every call into the operating system. A port replaces platform.cc alone.

#ifndef KNOBS_SRC_PLATFORM_H_
#define KNOBS_SRC_PLATFORM_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace knobs::internal {

// OK if `error` is none.
absl::Status ToStatus(std::error_code error);

absl::Status Print(std::string_view text);  // To standard output.
void Warn(std::string_view message);
[[noreturn]] void Fatal(std::string_view message);

std::optional<std::string> GetVariable(const std::string& name);
absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text);
std::vector<std::string> VariableNames();

// Stops the shared library that holds `address` from ever being unloaded. Takes
// the loader's lock, so call it with no other lock held.
void KeepMapped(const void* address);

// Calls `cleanup` as this thread exits, after its thread_local destructors. A
// thread has one cleanup, which may ask to be called again.
void AtThreadExit(void (*cleanup)());

// The messages of these errors give the cause alone, not the path.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Writes `contents` durably to a new file beside `path`, and returns its name.
absl::StatusOr<std::string> WriteBeside(const std::string& path,
                                        std::string_view contents);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_PLATFORM_H_
