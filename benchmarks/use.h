#pragma once

// Needs `value` in a register and may change any memory, so the compiler can
// neither drop the read that gave it nor move the next one.
template <typename T>
[[gnu::always_inline]] inline void Use(T value) {
  asm volatile("" : : "r"(value) : "memory");
}
