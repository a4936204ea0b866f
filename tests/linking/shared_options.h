// One header of options, for a program and its libraries.

#pragma once

#include <string>

#include "knobs/option.h"

KNOBS_OPTION(int, link_n, 1, "Help.");
KNOBS_OPTION(bool, link_on, false, "Help.");
KNOBS_OPTION(std::string, link_text, "default", "Help.");

// What this program or library reads, as in "1 0 default".
static inline std::string ReadHere() {
  return std::to_string(link_n.Get()) + (link_on.Get() ? " 1 " : " 0 ") +
         link_text.Get();
}
