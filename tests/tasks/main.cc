#include <cstdio>

#include "moving_tasks.h"

int main() {
  const int fibers = RunMovingFibers();
  const int coroutines = RunMovingCoroutines();
  std::printf("Fibers moved %d times, and coroutines %d.\n", fibers,
              coroutines);
  return fibers == 1600 && coroutines == 1200 ? 0 : 1;
}
