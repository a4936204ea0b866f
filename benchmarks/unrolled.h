#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "benchmark/benchmark.h"
#include "use.h"

inline constexpr int kUnroll = 16;

// Gives consecutive steps different strings.
inline std::string_view ShortText(int64_t step) {
  return std::string_view("a tenant's name")
      .substr(static_cast<size_t>(step & 7));
}

// Times `step`. The loop's own cost would hide that of a read, so each turn of
// it holds kUnroll copies.
template <typename Step>
[[gnu::always_inline]] inline void Unrolled(benchmark::State& state,
                                            Step step) {
  while (state.KeepRunningBatch(benchmark::IterationCount{kUnroll} * 64)) {
    for (int turn = 0; turn < 64; ++turn) {
      [&]<int... kCopy>(std::integer_sequence<int, kCopy...>)
          __attribute__((always_inline)) {
            ((static_cast<void>(kCopy), step()), ...);
          }(std::make_integer_sequence<int, kUnroll>());
    }
  }
}

// Registers a benchmark on one thread and on two. `...` is its step. Without
// `flatten`, so many copies would use up the inliner, for knobs or its peer.
#define TIME(name, setup, ...)                                              \
  [[gnu::flatten]] static void name(benchmark::State& state) {              \
    setup;                                                                  \
    Unrolled(state, [&]() __attribute__((always_inline)) { __VA_ARGS__; }); \
  }                                                                         \
  BENCHMARK(name)->UseRealTime()->Threads(1)->Threads(2)
