// What validation finds wrong with a value, and how an error tells of it.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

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

// Returns the fault of a whole input.
Fault FaultOf(const Domain& domain, const Input& input, absl::Status reason);

// Returns the error for people. `origin_at` is given each fault's line.
absl::Status BadValue(std::string_view name, const Faults& faults,
                      absl::FunctionRef<std::string(int line)> origin_at);

KNOBS_INTERNAL_END
