// A literal default that does not fit is fatal at start-up, though nothing
// reads the option.

#include <cstdint>

#include "knobs/flags.h"

KNOBS_OPTION(int16_t, bad_literal, 70000, "");

int main(int argc, char** argv) { knobs::ParseCommandLine(argc, argv); }
