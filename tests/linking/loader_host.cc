// Plugins that meet knobs while they are loaded or unloaded. The arguments are
// the plugins' folder, the case and any flags.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <string>
#include <string_view>
#include <thread>

#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "knobs/knobs.h"
#include "library.h"

namespace {

const char* folder = nullptr;
std::string_view chosen;
std::atomic<bool> in_default = false;
std::atomic<bool> in_loader = false;

void* Open(const std::string& name) {
  return dlopen((std::string(folder) + "/lib" + name + ".so").c_str(),
                RTLD_NOW);
}

// Opens a plugin once another thread is inside the loader.
bool OpenInDefault() {
  in_default = true;
  while (!in_loader) std::this_thread::yield();
  return Open("late_plugin") != nullptr;
}

}  // namespace

KNOBS_OPTION(int, host_n, 1, "Help.");
KNOBS_OPTION(bool, host_opened, chosen == "default" && OpenInDefault(),
             "Help.");

LINK_EXPORT knobs::Option<int>* HostsOption() { return &host_n; }
LINK_EXPORT void OnPluginLoad() { in_loader = true; }

int main(int argc, char** argv) {
  alarm(60);
  folder = argv[1];
  chosen = argv[2];
  knobs::Config& config = knobs::Config::Global();
  if (chosen == "late") {
    std::cout << knobs::RegisterAbslFlags() << "\n";
    Open("late_plugin");
    std::cout << "no: " << (absl::FindCommandLineFlag("no") != nullptr) << "\n";
    if (argc > 3) knobs::RegisterAbslFlags().IgnoreError();  // For the alias.
    absl::ParseCommandLine(argc, argv);
    std::cout << knobs::DumpText();
  } else if (chosen == "default") {
    std::thread other([] { (void)host_opened.Get(); });
    while (!in_default) std::this_thread::yield();
    Open("busy_plugin");
    other.join();
    std::cout << config.ReadText("late_dir").value() << "\n";
  } else {
    dlclose(Open("busy_plugin"));
    void* plugin = Open("busy_plugin");
    knobs::Context context;
    reinterpret_cast<void (*)(knobs::Context*)>(
        dlsym(plugin, "CaptureContext"))(&context);
    dlclose(plugin);
    // This also makes the host export every function that the plugin calls.
    const knobs::Override guard(host_n, 2);
    context = context.With(host_opened, true).value();
    std::cout << config.Commit(knobs::Transaction().Set(host_opened, false))
              << " " << knobs::Bind([] { return host_n.Get(); })() << "\n";
    const knobs::ScopedContext scope(context);
    std::cout << config.Explain("host_n")->ToString() << "\n";
  }
}
