// Chooses a file's format and its reader.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "sources/formats/tree_sink.h"

KNOBS_INTERNAL_BEGIN

enum class Format : uint8_t { kJson, kYaml, kToml, kEnv };

// `name` has no directory. Case does not count.
std::optional<Format> FormatByName(std::string_view name);

// For a file that is loaded on its own. Release 1.0 read every file as JSON, so
// one that is a JSON object is JSON under any name.
Format FormatOfFile(std::string_view name, std::string_view bytes);

// Returns a file's text. The error is for a file that is empty or not UTF-8.
absl::StatusOr<std::string_view> TextOfFile(Format format,
                                            std::string_view bytes);

// For any format but kEnv.
absl::Status ReadTree(Format format, std::string_view text, TreeSink& sink);

KNOBS_INTERNAL_END
