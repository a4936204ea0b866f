// Warns of text that is valid, but that its writer may have meant otherwise.

#pragma once

#include <string_view>

#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Each warning is printed once for an option and a source.
void WarnOfDoubtfulText(const Entry& entry, std::string_view text,
                        const Origin& origin);

KNOBS_INTERNAL_END
