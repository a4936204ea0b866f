// Opens a plugin in the middle of parsing, and then adopts its flag.

#include <dlfcn.h>

#include <iostream>
#include <string>

#include "absl/flags/flag.h"
#include "knobs/knobs.h"

static void* plugin = nullptr;
static void Open();
ABSL_FLAG(std::string, load, "", "A plugin to open.").OnUpdate(&Open);

static void Open() {
  const std::string path = absl::GetFlag(FLAGS_load);
  if (!path.empty()) plugin = dlopen(path.c_str(), RTLD_NOW);
}

int main(int argc, char** argv) {
  std::cout << knobs::AdoptAbslFlags() << "\n";
  knobs::ParseCommandLine(argc, argv);
  std::cout << knobs::AdoptAbslFlags({"LATE_"}) << "\n";
  const auto read = reinterpret_cast<int (*)()>(dlsym(plugin, "PluginFlag"));
  dlclose(plugin);
  std::cout << knobs::Config::Global().Explain("plugin_flag")->ToString()
            << "\nthe plugin has " << read() << "\n";
}
