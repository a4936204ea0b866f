// Prints, as JSON, how the heap grows under writes and under passing threads.

#include <cstdlib>
#include <iostream>
#include <string>
#include <thread>

#include "heap.h"
#include "knobs/option.h"
#include "use.h"

KNOBS_OPTION(std::string, memory_text, "", "");
KNOBS_OPTION(int, memory_n, 0, "");

namespace {

// The growth over `count` steps, after a hundredth as many have warmed up.
template <typename Step>
double Growth(int count, Step step) {
  for (int i = 0; i < count / 100; ++i) step(i);
  const double before = HeapBytes();
  for (int i = 0; i < count; ++i) step(i);
  return HeapBytes() - before;
}

double GrowthUnderWrites() {
  const auto read = [](const std::stop_token& stop) {
    while (!stop.stop_requested()) Use(memory_text.View()->size());
  };
  const std::jthread first(read);
  const std::jthread second(read);
  return Growth(1'000'000, [](int i) {
    if (!memory_text.Set(std::string(1024, i % 2 == 0 ? 'a' : 'b')).ok())
      std::abort();
  });
}

void Override() {
  const knobs::Override n(memory_n, 1);
  const knobs::Override text(memory_text, "mine");
  Use(memory_text.View()->size());
}

double BytesPerThread() {
  double bytes = 0;
  std::thread([&] {
    Use(std::string(100, 'x')
            .data());  // The allocator's own share comes first.
    const double before = HeapBytes();
    Override();
    bytes = HeapBytes() - before;
  }).join();
  return bytes + sizeof(knobs::internal::ThreadState);
}

}  // namespace

int main() {
  const double writes = GrowthUnderWrites();
  const double threads =
      Growth(100'000, [](int) { std::thread(Override).join(); });
  std::cout << "{\"writes\": " << writes << ", \"threads\": " << threads
            << ", \"bytes per thread\": " << BytesPerThread() << "}\n";
}
