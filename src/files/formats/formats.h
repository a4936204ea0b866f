// Chooses a file's format and its reader.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "files/formats/tree_readers.h"

KNOBS_INTERNAL_BEGIN

enum class Format : uint8_t { kJson, kYaml, kToml, kEnv };

// `name` has no directory. Case does not count.
std::optional<Format> FormatByName(std::string_view name);

// Returns a file's text. The error is for a file that is empty or not UTF-8.
absl::StatusOr<std::string_view> TextOfFile(Format format,
                                            std::string_view bytes);

// For any format but kEnv.
absl::Status ReadTree(Format format, std::string_view text, TreeSink& sink);

KNOBS_INTERNAL_END
