// Runs the benchmarks that plain_reads.cc has in a shared library.

#include "benchmark/benchmark.h"

BENCHMARK_MAIN();
