// Which names an option may take, which environment variables it reads, and the
// warnings for old names.

#pragma once

#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// The names of the built-in flags. flags/given_flags.cc gives their meanings.
inline constexpr std::string_view kFileFlag = "knobs_file";
inline constexpr std::string_view kOptionalFileFlag = "knobs_optional_file";
inline constexpr std::string_view kUnknownKeysFlag = "knobs_unknown";
inline constexpr std::string_view kPresetFlag = "knobs_preset";
inline constexpr std::string_view kExplainFlag = "knobs_explain";
inline constexpr std::string_view kPrintFlag = "knobs_print";
inline constexpr std::string_view kCheckFlag = "knobs_check";

// True for letters, digits and _, with no digit first.
bool IsIdentifier(std::string_view name);

// No option may have a built-in flag's name.
bool IsBuiltinName(std::string_view name);

// True for a flag of Abseil's own, such as "help". An option may have such a
// name, but then has no flag under it.
bool IsAbseilsName(std::string_view name);
inline bool HasFlag(const Entry& entry, std::string_view name) {
  return !IsAbseilsName(name) || entry.is_absl_flag(name);
}
inline bool HasFlag(const Entry& entry) { return HasFlag(entry, entry.name); }

// These return an error if a new option may not take `name`, or its aliases.
absl::Status CheckNameLocked(std::string_view name, const Type& type)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);
absl::Status CheckAliasesLocked(const Domain& domain)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

// Warns if `spelling`, as a key, is one of the option's aliases. Each alias
// warns once.
void WarnIfAlias(const Entry& entry, std::string_view spelling);

// Prints the option's `.deprecated` notice, the first time.
void WarnIfDeprecated(const Entry& entry);

// The option's own variable, and then one for each alias in order. An adopted
// flag's last has its name in its own case.
using VariableList = absl::InlinedVector<std::string, 1>;

// The policy in force, or null if none was set. Readers take no lock, so
// KeepPolicy gives each one a copy that lives for ever.
const EnvPolicy* CurrentEnvPolicy();
const EnvPolicy* ExchangeEnvPolicy(const EnvPolicy* kept);
const EnvPolicy* KeepPolicy(EnvPolicy policy);

VariableList VariablesOf(const Entry& entry,
                         const EnvPolicy* policy = CurrentEnvPolicy());

// `index` is a place in that list.
void WarnIfVariableOfAlias(const Entry& entry, size_t index);

// The variable that names the file of a secret whose own variable is unset.
inline std::string FileVariable(const std::string& variable) {
  return variable + "_FILE";
}

// Returns the option's own variable, or "" if it has none.
std::string VariableOf(const Entry& entry);

// Returns an error if `text` cannot be a part of a variable's name.
absl::Status CheckVariableName(std::string_view text);

KNOBS_INTERNAL_END
