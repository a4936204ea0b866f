// The values that a store of your own gives, for Config::Provide.
//
//   config.Provide({.name = "admin", .rank = knobs::Rank::kLive,
//                   .values = {{"app_qps", "50"}}, .actor = user});

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// A provider ranks with presets, with files, or above flags and code.
enum class Rank : uint8_t { kPreset, kFile, kLive };

struct Provided {
  std::string name{};  // The provider's name, which must not be empty.
  Rank rank = Rank::kFile;

  // Keys, as a config file spells them, and value text.
  std::vector<std::pair<std::string, std::string>> values{};

  std::string actor{};  // Who asked, for explanations and for Change::actor.
  bool ignore_unknown = false;  // Skips keys that name no option.
};

KNOBS_INTERNAL_END_PUBLIC
