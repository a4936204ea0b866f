// Which environment variables an option reads.

#pragma once

#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// The option's own variable, and then one for each alias in order.
using VariableList = absl::InlinedVector<std::string, 1>;

// The policy in force, or null if none was set. Readers take no lock, so
// KeepPolicy gives each one a copy that lives for ever.
const EnvPolicy* CurrentEnvPolicy();
const EnvPolicy* ExchangeEnvPolicy(const EnvPolicy* kept);
const EnvPolicy* KeepPolicy(EnvPolicy policy);

VariableList VariablesOf(const Entry& entry,
                         const EnvPolicy* policy = CurrentEnvPolicy());

// The variable that names the file of a secret whose own variable is unset.
inline std::string FileVariable(const std::string& variable) {
  return variable + "_FILE";
}

// Returns the option's own variable, or "" if it has none.
std::string VariableOf(const Entry& entry);

// Returns an error if `text` cannot be a part of a variable's name.
absl::Status CheckVariableName(std::string_view text);

KNOBS_INTERNAL_END
