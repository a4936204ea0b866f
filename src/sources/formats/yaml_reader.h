// Reads a config file in YAML: one document, with anchors and merges.

#pragma once

#include <string_view>

#include "sources/formats/tree_sink.h"

KNOBS_INTERNAL_BEGIN

// Each scalar but null is given as a string of its text.
absl::Status ReadYaml(std::string_view text, TreeSink& sink);

KNOBS_INTERNAL_END
