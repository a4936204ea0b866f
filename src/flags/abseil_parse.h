// The flags that Abseil sets one by one, in a program's own parse or by
// ParseFrom.
//
// Abseil does not say when a parse begins or ends. So RegisterAbslFlags stands
// for the one, and Config::Validate for the other.

#pragma once

#include <string_view>

#include "flags/given_flags.h"

KNOBS_INTERNAL_BEGIN

void BeginAbseilParse();

// A report waits for the end of the parse or, failing that, for the program's
// exit.
absl::Status CommitFlag(std::string_view name, std::string_view text,
                        const OriginKind& kind, bool only_if_default);

// If the parse has `succeeded`, this prints the reports that are waiting.
absl::Status EndAbseilParse(bool succeeded);

KNOBS_INTERNAL_END
