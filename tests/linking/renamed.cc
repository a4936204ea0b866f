// Differs from defines.cc in the option's name alone.

#include "knobs/option.h"

KNOBS_OPTION_NAMED(int, link_n, "link_other", 1, "Help.");
