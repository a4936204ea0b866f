// A program that does not link knobs, and opens two plugins that do.

#include <dlfcn.h>

#include <iostream>
#include <string>

#include "library.h"

namespace {

const Library& Open(const std::string& path, const char* name) {
  return *static_cast<const Library*>(
      dlsym(dlopen(path.c_str(), RTLD_NOW), name));
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string folder = argv[1];
  const Library& first = Open(folder + "/libfirst.so", "kFirst");
  const Library& second = Open(folder + "/libsecond.so", "kSecond");
  if (first.set(3)) std::cout << first.read() << ", " << second.read() << "\n";
}
