// The smallest program that uses knobs, for its size.

#include "knobs/knobs.h"

KNOBS_OPTION(int, app_threads, 4, "Worker threads.", .min = 1);

int main([[maybe_unused]] int argc, [[maybe_unused]] char** argv) {
#if PARSES
  knobs::ParseCommandLine(argc, argv);
#endif
  return app_threads.Get();
}
