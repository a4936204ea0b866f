// Replaces files atomically and durably.

#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Writes each pair of a name and its contents to `directory`, which it makes if
// need be. Each file is replaced only once all are on the disk. See
// os::WriteNewFile and os::Replace for its permissions.
absl::Status ReplaceFiles(
    const std::string& directory,
    const std::vector<std::pair<std::string, std::string>>& files,
    unsigned mode = 0666);

// Removes what ReplaceFiles left beside `path` when its process was killed. No
// other process may be writing that path.
void RemoveLeftovers(const std::filesystem::path& path);

KNOBS_INTERNAL_END
