#pragma once

#include <malloc.h>

// What glibc has handed out and not had back, in all arenas.
inline double HeapBytes() {
  const struct mallinfo2 info = mallinfo2();
  return static_cast<double>(info.uordblks + info.hblkhd);
}
