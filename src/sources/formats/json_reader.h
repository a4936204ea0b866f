// The syntax of a config file: one JSON object, with comments.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

struct Member {
  std::string key;
  Value value;

  // Names what the member holds, if that is more than a value or a flat list.
  const char* nested = nullptr;
};

// Returns the object's members in order, with any repeated keys. An error gives
// the line and the cause, and quotes nothing from `text`, which may hold
// secrets.
absl::StatusOr<std::vector<Member>> ReadJsonObject(std::string_view text);

KNOBS_INTERNAL_END
