#ifndef KNOBS_BENCHMARKS_USE_H_
#define KNOBS_BENCHMARKS_USE_H_

// Needs `value` in a register and may change any memory, so the compiler can
// neither drop the read that gave it nor move the next one.
template <typename T>
[[gnu::always_inline]] inline void Use(T value) {
  asm volatile("" : : "r"(value) : "memory");
}

#endif  // KNOBS_BENCHMARKS_USE_H_
