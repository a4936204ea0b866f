#include "knobs/option.h"

KNOBS_OPTION(int, library_dropped, 1, "Nothing refers to this option.");
