// Prints what it, its DLL and its plugin read, under each one's overrides.

#include <windows.h>

#include <future>
#include <iostream>
#include <thread>

#include "knobs/knobs.h"
#include "options.h"

extern "C" void ReadInLinked(std::string* out);

namespace {

HMODULE plugin = nullptr;

template <typename Argument>
void CallPlugin(const char* name, Argument argument) {
  const auto address =
      reinterpret_cast<void (*)()>(GetProcAddress(plugin, name));
  reinterpret_cast<void (*)(Argument)>(address)(argument);
}

void Show(const char* when) {
  std::string in_linked;
  std::string in_plugin;
  ReadInLinked(&in_linked);
  CallPlugin("ReadInPlugin", &in_plugin);
  std::cout << when << ": " << ReadHere() << ", " << in_linked << ", "
            << in_plugin << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  knobs::ParseCommandLine(argc, argv);
  std::promise<void> go;
  std::thread older_than_the_plugin([&] {
    go.get_future().wait();
    Show("another thread");
  });
  plugin = LoadLibraryA("libplugin.dll");
  Show("flags");
  {
    const knobs::Override guard(win_n, 3);
    CallPlugin("CallUnderOverride", +[] { Show("overrides"); });
    go.set_value();
    older_than_the_plugin.join();
  }
  FreeLibrary(plugin);
  std::cout << "freed: " << knobs::Config::Global().Update("plugin_n", 13)
            << "\n";
}
