// The types that both knobs and Abseil's flags can name.

#pragma once

#include "absl/flags/commandlineflag.h"
#include "absl/flags/internal/flag.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

namespace abseil = absl::flags_internal;

struct Reflected {
  const Type* type;
  abseil::FlagOpFn ops;
  void (*construct)(const Value& value, void* out);
  Value (*encode)(const void* object);
};

// These return null for any other type.
const Reflected* FindReflected(const Type& type);
const Reflected* FindReflected(const absl::CommandLineFlag& flag);

KNOBS_INTERNAL_END
