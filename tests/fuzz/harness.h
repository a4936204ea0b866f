// The options that the fuzzers set, and what must hold of any attempt.

#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"

// Aborts, naming `what`, unless it holds.
void Require(bool holds, const char* what);

// Replaces the contents of one file in memory, and returns its path.
const std::string& FileWith(std::string_view contents);

absl::Status LoadText(std::string_view json);

// Runs `change` and undoes it. A refusal must change nothing and be printable;
// after a success, a dump must load back as the same values.
void Attempt(const std::function<absl::Status()>& change);
