// Reports unknown flags, and suggests what each was meant to be.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "flags/arguments.h"

KNOBS_INTERNAL_BEGIN

// For a line that has no other parser. Returns an error for each unknown flag
// that is not `excused`. A miswritten flag has an error of its own.
absl::Status CheckUnknownFlags(
    const std::vector<Token>& tokens, Line line,
    const std::function<bool(const Token&)>& excused);

// On a shared line, an unknown flag is probably the other parser's. So this
// only warns, and only of a flag that is one typo from one of knobs'.
void WarnOfUnknownFlags(const std::vector<Token>& tokens);

// Returns the error for a token that is kFlagAfterFalseDash.
absl::Status FalseDashError(const Token& token);

KNOBS_INTERNAL_END
