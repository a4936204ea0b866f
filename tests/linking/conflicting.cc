// Differs from shared_options.h in its default alone.

#include "knobs/option.h"

KNOBS_OPTION(int, link_n, 2, "Help.");
