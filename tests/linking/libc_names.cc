// Global options named after functions of the C library must not replace them.

#include <cstdio>

#include "knobs/option.h"

KNOBS_OPTION(int, umask, 18, "Help.");
extern "C" {
KNOBS_OPTION(bool, mkfifo, true, "Help.");
}

void CallLibc();

int main() {
  CallLibc();
  std::printf("options: %d %d\n", umask.Get(), static_cast<int>(mkfifo.Get()));
}
