// Converts values and errors between knobs and Python.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "interpreter.h"
#include "knobs/config.h"

namespace knobs_python {

// Bytes that are not UTF-8 become lone surrogates, and back, as in os.environ.
nb::str ToStr(std::string_view text);
std::string FromStr(nb::handle text);

nb::object ToPython(const knobs::Dynamic& value);

// The error for a value of another class names `option`.
knobs::Dynamic FromPython(nb::handle value, std::string_view option);

[[noreturn]] void Raise(const absl::Status& error);

inline void Check(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}
template <typename T>
T Check(absl::StatusOr<T> result) {
  if (!result.ok()) Raise(result.status());
  return *std::move(result);
}

}  // namespace knobs_python
