// Which environment variables an option reads.

#pragma once

#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

// The option's own variable, and then one for each alias in order.
using VariableList = absl::InlinedVector<std::string, 1>;

// `policy` may be null. The entry must have its definition.
VariableList VariablesOf(
    const Entry& entry,
    const EnvPolicy* policy = GetRegistry().env_policy.load());

// Returns the option's own variable, or "" if it has none.
std::string VariableOf(const Entry& entry);

// Returns an error if `text` cannot be a part of a variable's name.
absl::Status CheckVariableName(std::string_view text);

KNOBS_INTERNAL_END
