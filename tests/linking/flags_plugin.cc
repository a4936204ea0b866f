// A plugin that has an ABSL_FLAG, and knows nothing of knobs.

#include "absl/flags/flag.h"

ABSL_FLAG(int, plugin_flag, 1, "Help.");

extern "C" int PluginFlag() { return absl::GetFlag(FLAGS_plugin_flag); }
