// The one place that parses or converts a value and decides whether it is
// valid. Options, overrides, schemas and GetEnv all come here.

#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// A caller that skips the user's `.check` validates the value again later.
enum class UserCheck : uint8_t { kRun, kSkip };

// Parses or converts `input` to exactly the domain's type, and applies the
// choices, the bounds and the user's check. Allocates nothing for a valid
// scalar. An error gives only the reason; BadValue completes it.
absl::StatusOr<Value> Validate(const Domain& domain, const Input& input,
                               UserCheck check = UserCheck::kRun);

// True for the commonest values that Validate would return unchanged, if the
// domain has no limits.
inline bool NeedsNoConversion(const Type& type, const Value& value) {
  const ItemType& item = *type.item;
  if (value.kind != item.kind || HasItems(type) || IsQuantity(&item))
    return false;
  if (IsInteger(item.kind)) return value.bits <= INT16_MAX;
  if (item.kind == Kind::kFloat)
    return item.size == sizeof(double) && !std::isnan(Decode<double>(value));
  return item.kind == Kind::kBool || item.kind == Kind::kString;
}

// Returns `reason` with the domain's name, the input and its origin before it.
absl::Status BadValue(const Domain& domain, const Input& input,
                      std::string_view origin, const absl::Status& reason);

// Returns the domain for an option's default. That of a required option is only
// a placeholder, so it need not be within the limits.
inline Domain DomainOfDefault(Domain domain, bool is_required) {
  if (is_required && domain.type->item->kind != Kind::kEnum)
    domain.spec = &NoSpec();
  return domain;
}

// Returns a value within the domain's choices and bounds. A default that reads
// a bad option must be handed something, though its result is then dropped.
Value SomeValidValue(const Domain& domain);

// Call both of these on a new spec before Validate. The second also converts
// the bounds to the domain's type.
absl::Status CheckChoices(const Domain& domain);
absl::Status CompleteBounds(const Domain& domain, Metadata& spec);

// Reads one item from text, by the same rules for every source. The result has
// exactly the domain's item type, but its bounds are not checked. An error says
// what was expected, and never repeats a secret's text.
absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text);

// True for a string without choices. Whitespace around such a string is kept.
bool IsFreeString(const Domain& domain);

// True if a variable with this text counts as unset.
bool CountsAsUnset(const Domain& domain, std::string_view variable,
                   std::string_view text);

// A string, a class or a map's entry takes many times the memory of its text.
// So one value, file or command line may have only so many. A dump of the
// largest size has fewer.
inline constexpr size_t kMostLargeItems = 2'500'000;
size_t LargeItemsIn(const Type& type, const Input& input);
absl::Status TooManyItems();

// Returns a copy in which each enum, class or quantity refers to `type`. That
// must be its own type as another shared library has it, or measure the same.
Value WithType(const ItemType& type, const Value& value);

KNOBS_INTERNAL_END
