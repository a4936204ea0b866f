// The values that an option, or a field of a schema, may take.

#pragma once

#include <string_view>

#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN

// The spec of an option that has none.
const Metadata& NoSpec();

// A domain borrows all of its parts.
struct Domain {
  // Returns the first choice with this value of an enum, or null.
  const Choice* FindChoice(Word bits) const;

  const Type* type = nullptr;
  std::string_view name{};  // What errors call the option or field.
  const Metadata* spec = &NoSpec();

  // A class's default. Its parser starts from a copy of this, as in Abseil.
  const void* default_object = nullptr;

  bool secret = false;
  bool secret_bounds = false;  // The bounds may be made from a secret.
};

KNOBS_INTERNAL_END
