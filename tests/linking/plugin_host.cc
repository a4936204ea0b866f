// Opens, closes and reopens plugins after parsing.

#include <dlfcn.h>

#include <cstdlib>
#include <iostream>

#include "absl/flags/reflection.h"
#include "knobs/knobs.h"
#include "shared_options.h"

namespace {

// Keeps a plugin open while it lives.
class Plugin {
 public:
  explicit Plugin(const std::string& path)
      : handle_(dlopen(path.c_str(), RTLD_NOW)) {
    if (handle_ != nullptr) return;
    std::cerr << dlerror() << "\n";
    std::exit(1);
  }
  ~Plugin() { dlclose(handle_); }

  template <typename Result>
  Result Call(const char* name) const {
    Result result;
    reinterpret_cast<void (*)(Result*)>(dlsym(handle_, name))(&result);
    return result;
  }

 private:
  void* handle_;
};

void LookAround(const char* when) {
  const absl::FlagSaver saver;
  knobs::Config& config = knobs::Config::Global();
  std::cout << when << ": " << config.List().size() << " options, "
            << knobs::DumpJson().status() << ", "
            << absl::FindCommandLineFlag("plugin_n")->CurrentValue() << ", "
            << config.Update("plugin_names", std::vector<std::string>{"x"})
            << ", " << config.Update("plugin_n", 13).message() << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  const std::string folder = knobs::ParseCommandLine(argc, argv).at(1);
  {
    const Plugin plugin(folder + "/libplugin.so");
    std::cout << "parse: " << knobs::ParseKnownFlags(argc, argv).status()
              << "\nfirst: " << plugin.Call<std::string>("PluginRead") << "\n";
    LookAround("open");
  }
  LookAround("closed");
  const knobs::Override guard(link_text, "guarded");
  std::cout << "again: "
            << Plugin(folder + "/libplugin.so").Call<std::string>("PluginRead")
            << "\n";

  const auto transaction = Plugin(folder + "/libtransaction_plugin.so")
                               .Call<knobs::Transaction>("MakeTransaction");
  knobs::Config::Global().Commit(transaction).IgnoreError();
  const knobs::ScopedContext scope(Plugin(folder + "/libcontext_plugin.so")
                                       .Call<knobs::Context>("MakeContext"));
  std::cout << knobs::Config::Global().Explain("link_n")->ToString() << "\n";
}
