// Writes the status page.

#pragma once

#include <string>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Shows every option's layers on this thread, at one instant.
std::string StatusPage();

KNOBS_INTERNAL_END
