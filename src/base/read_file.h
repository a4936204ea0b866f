// Reads whole files. An error gives the cause, but not the path.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

inline constexpr size_t kMaxFileBytes = size_t{16} << 20U;

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Returns the error for input that is over a limit of whole MiB.
absl::Status TooLarge(size_t max_bytes);

// Returns a file's contents without their byte-order mark. The error is for
// contents that are plainly in another encoding.
absl::StatusOr<std::string_view> AsUtf8(std::string_view contents);

// For a file that holds one value. This is AsUtf8, less a final newline.
absl::StatusOr<std::string_view> AsOneValue(std::string_view contents);

// True for a pipe or a device, which cannot be read a second time.
bool IsStream(const std::string& path);

// Makes the path absolute, but does not resolve symlinks, so that a file is the
// same source after a link is swapped. A ".." after a symlink is kept, because
// it leads to the parent of the link's target.
std::string AbsolutePath(const std::string& path);

KNOBS_INTERNAL_END
