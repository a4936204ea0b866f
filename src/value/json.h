// Reads JSON, for config files and for the text of nested values.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/errors.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// The JSON may have comments and trailing commas. Each value has its line, and
// a map keeps its keys in order, with any that are repeated. An error gives the
// line and the cause. It quotes nothing from the text, which may hold secrets.
absl::StatusOr<Value> ReadJson(std::string_view text);

// The readers of all formats give their errors like this.
inline absl::Status ErrorAt(size_t line, std::string_view why) {
  return InvalidArgument(Cat("line ", line, ": ", why));
}

inline absl::Status TooDeep(size_t line) {
  return ErrorAt(line,
                 Cat("nested deeper than the limit of ", kMaxDepth, " levels"));
}

KNOBS_INTERNAL_END
