// The input is a config file.

#include <cstddef>
#include <cstdint>

#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Attempt(
      [&] { return LoadText({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
