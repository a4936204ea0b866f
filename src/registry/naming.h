// Which names an option may take, and the warnings for old names.

#pragma once

#include <array>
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

struct BuiltinFlag {
  std::string_view name;
  std::string_view value;  // What help calls the flag's value.
  std::string_view help;
};
inline constexpr std::array<BuiltinFlag, 4> kBuiltinFlags = {{
    {kFileFlag, "PATH", "Loads a config file or a directory. Repeatable."},
    {kPresetFlag, "NAME", "Applies a preset. Repeatable."},
    {kExplainFlag, "NAME", "Prints why the named option has its value."},
    {kPrintFlag, "FORMAT", "Prints every option."},
}};
inline constexpr std::array<std::string_view, 7> kPrintFormats = {
    "text", "json", "markdown", "schema", "html", "bash", "help"};

// Returns null if no built-in flag has this name.
inline const BuiltinFlag* FindBuiltinFlag(std::string_view name) {
  for (const BuiltinFlag& flag : kBuiltinFlags) {
    if (flag.name == name) return &flag;
  }
  return nullptr;
}

// True for a built-in flag and for one of Abseil's own.
bool IsReservedName(std::string_view name);

// These return an error if a new option may not take `name`, or its aliases.
absl::Status CheckNameLocked(std::string_view name, const Type& type)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);
absl::Status CheckAliasesLocked(const Definition& definition)
    ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

// Returns the name that a file's key stands for, in which "." and "-" are "_".
std::string NameOfKey(std::string_view path);

// Returns the keys that a file may nest the option's name and aliases under:
// "a" and "a_b" for "a_b_c".
std::vector<std::string_view> SectionsOf(const Entry& entry);

// Warns if `spelling` is, in any case, one of the option's aliases. Each alias
// warns once.
void WarnIfAlias(const Entry& entry, std::string_view spelling);

// Prints the option's `.deprecated` notice, the first time.
void WarnIfDeprecated(const Entry& entry);

KNOBS_INTERNAL_END
