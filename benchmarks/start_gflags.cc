// Prints the milliseconds from the first static constructor to the end of
// start-up. With the variable ADOPT, knobs adopts the gflags first.

#include <gflags/gflags.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "knobs/gflags.h"

using Clock = std::chrono::steady_clock;

struct Start {
  Clock::time_point time = Clock::now();
};
[[gnu::init_priority(101)]] static const Start kStart;

int main(int argc, char** argv) {
  const bool adopts = std::getenv("ADOPT") != nullptr;
  knobs::AdoptOptions options;
  options.env_prefix = "APP_";
  if (adopts && !knobs::AdoptGflags(options).ok()) return 1;
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  if (adopts && !knobs::Config::Global().Validate().ok()) return 1;
  const std::chrono::duration<double, std::milli> taken =
      Clock::now() - kStart.time;
  std::printf("%f", taken.count());
}
