// Makes the errors of every library of knobs.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Unlike Abseil's own functions, this records no place in knobs' source. Abseil
// 20260526 and later would print that place with the error.
absl::Status Error(absl::StatusCode code, std::string_view message);

// Returns `to` with each payload of `from` added.
absl::Status WithPayloadsOf(const absl::Status& from, absl::Status to);

// Returns an error with the code and payloads of `error`, and a new message.
absl::Status Reword(const absl::Status& error, std::string_view message);

KNOBS_INTERNAL_END
