// The classes Override, Context and Task.

#pragma once

#include "option.h"

namespace knobs_python {

// Returns what `option(value)` gives.
nb::object NewOverride(const Option& option, nb::handle value);

void AddOverrides(nb::module_& module);

}  // namespace knobs_python
