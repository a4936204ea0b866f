// Reads a config file in TOML 1.0.

#pragma once

#include <string_view>

#include "sources/formats/tree_sink.h"

KNOBS_INTERNAL_BEGIN

// Each scalar is given as a string. That of a number, bool or date is its text
// in the file.
absl::Status ReadToml(std::string_view text, TreeSink& sink);

KNOBS_INTERNAL_END
