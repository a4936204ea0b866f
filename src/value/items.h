// Splits the text of a list or map into items. There are two forms:
//
//   plain         a,b            a=1,b=2
//   bracketed     ["a", "b"]     {"a": 1, "b": 2}
//
// Each result is a list or map of strings, which are still to be parsed.

#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

// `text` has no whitespace around it.
absl::StatusOr<Value> SplitPlain(const Type& type, std::string_view text);

// Returns nothing unless `text` has the bracketed form. An item needs no quotes
// unless it is "null", or has a comma, bracket or quote.
std::optional<Value> SplitBracketed(const Type& type, std::string_view text);

// True if bracketed text is surely meant that way, because it is empty or
// begins with a quote. Other text, such as "[::1]", is first tried as plain.
bool IsSurelyBracketed(std::string_view text);

KNOBS_INTERNAL_END
