// Runs the benchmarks that plain_reads.cc has in a plugin. The plugin has the
// only copy of knobs, as a Python extension does.

#include <dlfcn.h>

#include <iostream>

#include "benchmark/benchmark.h"

int main(int argc, char** argv) {
  if (dlopen(PLUGIN, RTLD_NOW) == nullptr) {
    std::cerr << dlerror() << "\n";
    return 1;
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
