// Which names an option may take, and the warnings for old names.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// The names of the built-in flags. flags/given_flags.cc gives their meanings.
inline constexpr std::string_view kFileFlag = "knobs_file";
inline constexpr std::string_view kPresetFlag = "knobs_preset";
inline constexpr std::string_view kExplainFlag = "knobs_explain";
inline constexpr std::string_view kPrintFlag = "knobs_print";

// True for a built-in flag and for one of Abseil's own.
bool IsReservedName(std::string_view name);

// These return an error if a new option may not take `name`, or its aliases.
absl::Status CheckNameLocked(std::string_view name, const Type& type)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);
absl::Status CheckAliasesLocked(const Domain& domain)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

// Warns if `spelling` is, in any case, one of the option's aliases. Each alias
// warns once.
void WarnIfAlias(const Entry& entry, std::string_view spelling);

// Prints the option's `.deprecated` notice, the first time.
void WarnIfDeprecated(const Entry& entry);

KNOBS_INTERNAL_END
