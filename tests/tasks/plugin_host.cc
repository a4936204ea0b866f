// Runs the moving tasks in the plugin that its argument names.

#include <dlfcn.h>

#include <cstdio>

int main(int /*argc*/, char** argv) {
  void* const plugin = dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) return std::puts(dlerror()) + 1;
  return reinterpret_cast<int (*)()>(dlsym(plugin, "RunMovingTasks"))();
}
