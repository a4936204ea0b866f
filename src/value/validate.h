// The one place that parses or converts a value and decides whether it is
// valid. Options, overrides, schemas and GetEnv all come here.

#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "value/item.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// A caller that skips the user's `.check` validates the value again later. The
// checks of fields always run.
enum class UserCheck : uint8_t { kRun, kSkip };

// One thing that is wrong with a value.
struct Fault {
  absl::Status reason;
  std::optional<std::string> text{};  // Of the bad part, if it may be shown.
  std::string path{};                 // To that part, as in "[1].port".
  int line = 0;                       // Of that part, in a file.
};
using Faults = std::vector<Fault>;

// A string, a class, a list or a map's entry takes many times the memory of its
// text. So one value, file or command line may have only so many. A dump of the
// largest size has fewer.
inline constexpr size_t kMostLargeItems = 2'500'000;
absl::Status TooManyItems();

// What the values of one source add up to.
struct Tally {
  size_t large_items = 0;
  // If this is true, a field that its record does not know is listed here and
  // is no fault.
  bool ignore_unknown = false;
  Faults unknown{};
};

// Parses or converts `input` to exactly the domain's type, and applies the
// choices, the bounds and the user's check. Allocates nothing for a valid
// scalar. An error gives only the first reason; `faults` is given the rest.
absl::StatusOr<Value> Validate(const Domain& domain, const Input& input,
                               UserCheck check = UserCheck::kRun,
                               Faults* faults = nullptr);

// Returns the fault of a whole input.
Fault FaultOf(const Domain& domain, const Input& input, absl::Status reason);

// Returns the error for people. `origin_at` is given each fault's line.
absl::Status BadValue(std::string_view name, const Faults& faults,
                      absl::FunctionRef<std::string(int line)> origin_at);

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

// Returns the domain for an option's default. That of a required option is only
// a placeholder, so it need not be within the limits.
inline Domain DomainOfDefault(Domain domain, bool is_required) {
  domain.has_limits = !is_required;
  return domain;
}

// Returns a value within the domain's choices and bounds. A default that reads
// a bad option must be handed something, though its result is then dropped.
Value SomeValidValue(const Domain& domain);

// True if a variable with this text counts as unset.
bool CountsAsUnset(const Domain& domain, std::string_view variable,
                   std::string_view text);

// Returns a copy in which each enum, class or quantity refers to the domain's
// own ItemType, and not to one in another shared library.
Value WithOwnTypes(const Domain& domain, const Value& value);

KNOBS_INTERNAL_END
