// A plugin's options, which use a constant that a later file makes.

#include <string>

#include "knobs/option.h"

extern const std::string kCacheDir;

KNOBS_OPTION(std::string, late_dir, kCacheDir + "/kernels", "Help.");
KNOBS_OPTION(std::string, late_log, kCacheDir + "/log", ".aliases = {\"no\"}",
             .aliases = {"late_old", "late_older"});
