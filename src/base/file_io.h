// Reads and replaces whole files.

#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

inline constexpr size_t kMaxFileBytes = size_t{16} << 20U;

// An error gives the cause, but not the path.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Returns a file's contents without their byte-order mark. The error is for
// contents that are plainly in another encoding.
absl::StatusOr<std::string_view> AsUtf8(std::string_view contents);

// Writes each pair of a name and its contents to `directory`, which it makes if
// need be. Each file is replaced atomically, and only once all are written. Of
// calls that overlap, one has the last word on all of the files.
absl::Status ReplaceFiles(
    const std::filesystem::path& directory,
    const std::vector<std::pair<std::string, std::string>>& files);

KNOBS_INTERNAL_END
