#include "knobs/option.h"

KNOBS_OPTION(int, library_kept, 1, "Nothing refers to this option.");
