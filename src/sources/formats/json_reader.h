// Reads a config file in JSON: one object, with comments.

#pragma once

#include <string_view>

#include "sources/formats/tree_sink.h"

KNOBS_INTERNAL_BEGIN

absl::Status ReadJson(std::string_view text, TreeSink& sink);

// True if ReadJson would succeed.
bool IsJsonObject(std::string_view text);

KNOBS_INTERNAL_END
