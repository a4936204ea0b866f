// How the parsers reach knobs::gflags, which they do not link.

#pragma once

#include <atomic>
#include <string_view>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

class GivenFlags;

struct GflagsHooks {
  bool (*has_flag)(std::string_view name);
  // In a flagfile, the flags after a line of patterns are for the programs that
  // match one.
  bool (*names_program)(std::string_view patterns, const char* program);
  void (*add_last_flags)(GivenFlags& given);  // At the end of its own parse.
  void (*after_start_up)();

  // For knobs::ParseCommandLine.
  void (*set_argv)(int argc, const char** argv);
  const char* (*usage)();
  const char* (*version)();
};
inline std::atomic<const GflagsHooks*> gflags_hooks{nullptr};

KNOBS_INTERNAL_END
