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

// The same, but each line must be UTF-8, unless it starts as a comment does.
absl::StatusOr<std::string_view> AsUtf8(std::string_view contents);
inline constexpr std::string_view kNotUtf8 =
    "it is not UTF-8, and may be ANSI, such as Windows-1252; save it as UTF-8";

// For a file that holds one value, in UTF-8. This drops a final newline.
absl::StatusOr<std::string_view> AsOneValue(std::string_view contents);

// True for a pipe or a device, which cannot be read a second time.
bool IsStream(const std::string& path);

std::string JoinPath(std::string_view directory, std::string_view name);
std::string_view BaseName(std::string_view path);

KNOBS_INTERNAL_END
