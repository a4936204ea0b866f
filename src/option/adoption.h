// What the core knows of an option whose value lives in an ABSL_FLAG.

#pragma once

#include <optional>
#include <string_view>

#include "option/state.h"

KNOBS_INTERNAL_BEGIN

class Adoption {
 public:
  // Nothing announces an absl::SetFlag. So this edit looks at the flag, and
  // adds a layer if the flag has changed since knobs last saw it.
  virtual void Follow(State& state) const = 0;

  // Returns the value that Abseil would make of a flag's text, if any.
  virtual std::optional<Value> ParseAsAbseil(std::string_view text) const = 0;

  // Holds what the flag had when it was adopted. A saver that retires the
  // option puts this back.
  State at_adoption;

 protected:
  ~Adoption() = default;
};

KNOBS_INTERNAL_END
