// Carries overrides into the parallel loops of TBB and OpenMP, and counts the
// steps that saw them.

#include <tbb/parallel_for.h>

#include <atomic>
#include <chrono>
#include <iostream>
#include <thread>

#include "knobs/context.h"

KNOBS_OPTION(int, app_precision, 32, "Bits.");

int main() {
  constexpr int kSteps = 100;
  std::atomic<int> precise = 0;
  const auto step = [&](int /*index*/) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    if (app_precision.Get() == 64) ++precise;
  };
  const knobs::Override wide(app_precision, 64);

  tbb::parallel_for(0, kSteps, knobs::Bind(step));
  std::cout << "TBB with Bind: " << precise.exchange(0) << "\n";

  const knobs::Context context = knobs::Context::Current();
#pragma omp parallel num_threads(2)
  {
    const knobs::ScopedContext scope(context);
#pragma omp for
    for (int i = 0; i < kSteps; ++i) step(i);
  }
  std::cout << "OpenMP with a scope: " << precise.exchange(0) << "\n";

  // Only the thread that made the guard sees it.
#pragma omp parallel for num_threads(2) schedule(static)
  for (int i = 0; i < kSteps; ++i) step(i);
  std::cout << "OpenMP without: " << precise << "\n";
}
