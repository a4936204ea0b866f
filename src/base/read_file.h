// Reads whole files, and takes their paths apart. An error gives the cause, but
// not the path.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/os/os.h"

KNOBS_INTERNAL_BEGIN

inline constexpr size_t kMaxFileBytes = size_t{16} << 20U;

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Returns the error for input that is over a limit of whole MiB.
absl::Status TooLarge(size_t max_bytes);

// Returns a file's contents without their byte-order mark. The error is for
// UTF-16 and UTF-32.
absl::StatusOr<std::string_view> AsBytes(std::string_view contents);

// For text whose reader would take any bytes.
absl::Status CheckUtf8(std::string_view text);
inline constexpr const char* kNotUtf8 =
    "is not UTF-8, and may be ANSI, such as Windows-1252; save it as UTF-8";

// For a file that holds one value. This is AsBytes, less a final newline. On
// Windows it must be UTF-8, and CR LF is a newline.
absl::StatusOr<std::string> AsOneValue(std::string_view contents);

// True for a pipe or a device, which cannot be read a second time.
bool IsStream(const std::string& path);

std::string JoinPath(std::string_view directory, std::string_view name);
std::string_view BaseName(std::string_view path);

KNOBS_INTERNAL_END
