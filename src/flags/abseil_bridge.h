// Options as real Abseil flags. abseil_bridge.cc is the only file that uses
// absl::flags_internal.

#ifndef KNOBS_SRC_FLAGS_ABSEIL_BRIDGE_H_
#define KNOBS_SRC_FLAGS_ABSEIL_BRIDGE_H_

#include <string_view>
#include <vector>

#include "flags/arguments.h"
#include "flags/given_flags.h"

namespace knobs::internal {

// Abseil must have no flag of this name. Calls must not overlap.
void AddAbseilFlag(const Name& name);

// Looks among all of Abseil's flags.
Takes AbseilFlagTakes(std::string_view name);

// absl::ParseCommandLine, except that --help lists every option, and that
// knobs' flags go to `given` and do not take effect.
std::vector<char*> ParseWithAbseil(std::vector<char*> argv, GivenFlags& given);

// Reports a bad command line as Abseil does, and exits.
[[noreturn]] void ExitWithUsageError(std::string_view message);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_FLAGS_ABSEIL_BRIDGE_H_
