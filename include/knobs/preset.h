// A named set of values, ranked just above the defaults.
//
//   config.DefinePreset("quick", {"A smoke test.", {{"app_steps", "10"}}});

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

struct Preset {
  std::string help{};
  std::vector<std::pair<std::string, std::string>> values{};  // Name, text.
};

KNOBS_INTERNAL_END_PUBLIC
