// The text of absl::LogSeverity. Abseil declares its own far from the type, so
// some source files would see it and others not, and the linker would choose.

#pragma once

#include <string>
#include <string_view>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// These are an ItemType's `parse` and `unparse`, so `word` points at a Word.
bool ParseLogSeverity(std::string_view text, void* word, std::string* error);
std::string UnparseLogSeverity(const void* word);

KNOBS_INTERNAL_END
