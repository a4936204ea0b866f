// The options of file_faults_test.cc and of the new process that it starts.

#pragma once

#include "knobs/knobs.h"

KNOBS_OPTION(int, w_plain, 0, "From a file that is edited in every way.");
KNOBS_OPTION(int, w_below, 0, "From the end of that file.");
KNOBS_OPTION(int, w_left, 0, "From a file behind a link.");
KNOBS_OPTION(int, w_right, 0, "From another behind the same link.");
KNOBS_OPTION(int, w_mounted, 0, "From a Kubernetes volume.");
KNOBS_OPTION(int, w_listed, 0, "From a plain directory.");
