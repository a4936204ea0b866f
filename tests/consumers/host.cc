// Opens the plugin that its argument names, and looks for the plugin's option.

#include <dlfcn.h>

#include <iostream>

#include "knobs/config.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  void* const plugin = dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) {
    std::cout << dlerror() << "\n";
    return 1;
  }
  dlclose(plugin);
  std::cout << "plugin: " << knobs::Config::Global().Update("library_kept", 2)
            << "\n";
}
