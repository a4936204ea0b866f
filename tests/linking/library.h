#pragma once

#include <string>

#define LINK_EXPORT extern "C" __attribute__((visibility("default")))

// What each copy of library.cc offers.
struct Library {
  std::string (*read)();
  bool (*set)(int n);
  std::string (*under_guards)(std::string (*read)());
};
