#include "options.h"

// The registry must call this check after the plugin has been freed.
KNOBS_OPTION(
    int, plugin_n, 1, "Help.", .check = [](int n) {
      return n == 13 ? absl::InvalidArgumentError("unlucky") : absl::OkStatus();
    });

DLL_EXPORT void ReadInPlugin(std::string* out) { *out = ReadHere(); }

DLL_EXPORT void CallUnderOverride(void (*call)()) {
  const knobs::Override guard(win_text, "the plugin's");
  call();
}
