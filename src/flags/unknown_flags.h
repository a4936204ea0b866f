// Suggests what a misspelt flag was meant to be.

#pragma once

#include <string>
#include <vector>

#include "flags/arguments.h"

KNOBS_INTERNAL_BEGIN

// Warns of each unknown flag that is near a flag of knobs. If the command line
// is `shared` with another parser, an unknown flag is probably that parser's,
// so only one slip counts as near.
void WarnOfUnknownFlags(const std::vector<Token>& tokens, bool shared);

// Returns the message for a token that is kFlagAfterFalseDash.
std::string FalseDashMessage(const Token& token);

KNOBS_INTERNAL_END
