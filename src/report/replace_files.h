// Replaces whole files atomically.

#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Writes each pair of a name and its contents to `directory`, which it makes if
// need be. Each file is replaced atomically, and only once all are written.
absl::Status ReplaceFiles(
    const std::filesystem::path& directory,
    const std::vector<std::pair<std::string, std::string>>& files);

KNOBS_INTERNAL_END
