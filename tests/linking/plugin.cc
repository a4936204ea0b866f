// A plugin with options of its own, whose code the registry must call.

#include <string>

#include "knobs/config.h"
#include "library.h"
#include "shared_options.h"

KNOBS_OPTION(
    int, plugin_n, 1, "Help.", .check = [](int n) {
      return n == 13 ? absl::InvalidArgumentError("unlucky") : absl::OkStatus();
    });
KNOBS_OPTION(std::vector<std::string>, plugin_names, {}, "Help.");

LINK_EXPORT void PluginRead(std::string* out) {
  *out = std::to_string(plugin_n.Get()) + " " + plugin_names.Get().at(0) + " " +
         ReadHere();
}
