// Lists every flag that the program takes: for --help, for Abseil's own help,
// for completion and for suggestions.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/naming.h"
#include "flags/bridge/parser.h"
#include "flags/bridge/program_flag.h"
#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN

struct BuiltinFlag {
  std::string_view name;
  std::string_view value;  // What help calls the flag's value, if it has one.
  std::string_view help;
};
inline constexpr std::array<BuiltinFlag, 7> kBuiltinFlags = {{
    {kFileFlag, "[FORMAT:]PATH",
     "Loads a config file or a directory. Repeatable."},
    {kOptionalFileFlag, "[FORMAT:]PATH",
     "Loads a config file or a directory, if it exists. Repeatable."},
    {kUnknownKeysFlag, "ACTION",
     "With warn, the unknown keys of config files are skipped. The default is "
     "error."},
    {kCheckFlag, "", "Checks flags, files, variables and rules, and exits."},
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

// An option, an ABSL_FLAG that is not adopted, or else a built-in flag.
struct ListedFlag {
  std::string_view name;
  bool is_bool = false;
  bool hidden = false;
  std::optional<AnyOption> option{};
  std::optional<ProgramFlag> program_flag{};
  bool has_flag = true;  // False for an option that only help lists.
};

enum class Listing : uint8_t { kKnobsFlags, kEveryFlag };

// Aliases are left out. The flags are in no particular order.
std::vector<ListedFlag> ListFlags(Listing listing);

// Returns the whole page: flags under headings, in two columns.
std::string HelpPage(const Usage& usage);

// Returns only the lists of knobs' flags, to go beside another parser's help.
std::string HelpForOptions();

// These give the text of Abseil's own help. `name` is the option's or an alias.
std::string HelpFor(const OptionInfo& info, std::string_view name);
std::string HelpFor(const BuiltinFlag& flag);

// Returns a script with which bash completes flags and their choices. `program`
// is the command's name or path.
std::string BashCompletion(std::string_view program);

KNOBS_INTERNAL_END
