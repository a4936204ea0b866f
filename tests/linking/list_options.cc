// Refers to no option, and lists those that were linked in.

#include <cstdio>

#include "knobs/config.h"

int main() {
  for (const knobs::OptionInfo& info : knobs::Config::Global().List()) {
    std::puts(info.name.c_str());
  }
}
