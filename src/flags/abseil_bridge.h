// Options as real Abseil flags. abseil_bridge.cc is the only file that uses
// absl::flags_internal.

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flags/given_flags.h"
#include "registry/name_table.h"

KNOBS_INTERNAL_BEGIN

// Returns the option that has this name or is expected to, or null. This
// evaluates nothing.
Entry* OwnerOf(const Name& name);

// Abseil must have no flag of this name yet.
void AddAbseilFlagLocked(const Name& name)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(mirror_mutex);

// Looks among all of Abseil's flags.
FlagArity AbseilFlagArity(std::string_view name);

struct Parsed {
  std::vector<char*> positional;

  // The name and text of each of knobs' flags. They have not taken effect.
  std::vector<std::pair<std::string_view, std::string>> flags;

  // The caller is to act on --version or --only_check_args.
  bool version = false;
  bool only_check = false;
};

// Parses as absl::ParseCommandLine does, and exits after an error or --help,
// which lists every option.
Parsed ParseWithAbseil(int argc, char** argv);

[[noreturn]] void PrintVersionAndExit();

// Unless `status` is OK, reports it as Abseil reports a bad flag, and exits.
void ExitOnUsageError(const absl::Status& status);

KNOBS_INTERNAL_END
