// Options as real Abseil flags. abseil_bridge.cc is the only file that uses
// absl::flags_internal.

#pragma once

#include <string_view>
#include <vector>

#include "flags/given_flags.h"
#include "registry/name_table.h"

KNOBS_INTERNAL_BEGIN

// Abseil must have no flag of this name yet.
void AddAbseilFlagLocked(const Name& name)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(mirror_mutex);

// Looks among all of Abseil's flags.
FlagArity AbseilFlagArity(std::string_view name);

// Calls absl::ParseCommandLine, except that --help lists every option, and that
// knobs' flags go to `given` and do not take effect.
std::vector<char*> ParseWithAbseil(std::vector<char*> argv, GivenFlags& given);

// Unless `status` is OK, reports it as Abseil reports a bad flag, and exits.
void ExitOnUsageError(const absl::Status& status);

KNOBS_INTERNAL_END
