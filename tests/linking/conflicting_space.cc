// Differs from shared_options.h only by a space inside a string.

#include "knobs/option.h"

KNOBS_OPTION(std::string, link_text, "de fault", "Help.");
