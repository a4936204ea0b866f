// Gathers the values of a flag that is given several times, on a command line
// or in a flagfile.

#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// The last value wins, unless the option has `.repeatable` or `.merge`.
class Repeats {
 public:
  // `value` is valid. If it loses items, this warns once and calls `origin`.
  void Add(const Domain& domain, Value value,
           absl::FunctionRef<std::string()> origin);

  // Call this last, after at least one Add.
  Value Finish(const Domain& domain);

 private:
  std::vector<Value> values_;  // All but the first are edits.
  bool warned_ = false;
};

KNOBS_INTERNAL_END
