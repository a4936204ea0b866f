// Every flag that the program takes, for help, completion and suggestions.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "flags/bridge/program_flag.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// An option, an ABSL_FLAG that is not adopted, or else a built-in flag.
struct ListedFlag {
  std::string_view name;
  bool is_bool = false;
  bool hidden = false;
  Entry* option = nullptr;
  std::optional<ProgramFlag> program_flag{};
};

enum class Listing : uint8_t { kKnobsFlags, kEveryFlag };

// Aliases are left out. The flags are in no particular order.
std::vector<ListedFlag> ListFlags(Listing listing);

KNOBS_INTERNAL_END
