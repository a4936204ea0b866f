// The text of values: the same from every source.

#ifndef KNOBS_SRC_VALUE_VALUE_TEXT_H_
#define KNOBS_SRC_VALUE_VALUE_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/internal/limits.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

inline constexpr std::string_view kSecretText = "<secret>";

// The result is conformed, but its bounds are not checked. An error says what
// was expected and never repeats a secret's text.
absl::StatusOr<Value> ParseText(const Domain& domain, std::string_view text);
absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text);

// "expected ..." for one item, and the same about an item of a list.
absl::Status Expected(const Domain& domain);
absl::Status AboutItem(size_t index, const absl::Status& status);

// True if a variable with this text counts as unset.
bool CountsAsUnset(const Domain& domain, std::string_view text);

// The text of a conformed value or item. It parses back to the value, except
// where text cannot tell: a comma in a list's item, or nullopt against "".
std::string ToText(const Domain& domain, const Value& value);

// ToText, unless the value is a secret.
std::string PublicText(const Domain& domain, const Value& value);

// A conformed value for people: unambiguous, printable and never a secret.
std::string Display(const Domain& domain, const Value& value);

// The type with its choices or bounds, as in "int32, 1 to 64".
std::string Summary(const Domain& domain);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_VALUE_VALUE_TEXT_H_
