// The classes Option and Config, and what defines an option.

#pragma once

#include "values.h"

namespace knobs_python {

// There is one for each option, and it lives for ever.
struct Option {
  // Raises NotFoundError. The result is borrowed.
  static Option& Find(nb::handle name);

  knobs::Dynamic Encode(nb::handle value) const {
    return FromPython(
        codec.is_none() ? nb::borrow(value) : Call(codec.attr("encode"), value),
        handle.name());
  }
  nb::object Decode(const knobs::Dynamic& value) const {
    return codec.is_none() ? ToPython(value)
                           : Call(codec.attr("decode"), ToPython(value));
  }

  knobs::AnyOption handle;
  nb::object codec;  // None, unless the type has durations or sizes.
};

// Ends only when it is closed, so that it need not be kept in a variable.
struct Subscription {
  static Subscription Of(knobs::Subscription subscription) {
    return {new knobs::Subscription(std::move(subscription))};
  }
  void Close() { delete std::exchange(open, nullptr); }

  knobs::Subscription* open;
};

void AddOptions(nb::module_& module);
void AddDefine(nb::module_& module);

}  // namespace knobs_python
