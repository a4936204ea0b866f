// Calls the JSON API of a running process.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "knobs/version.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN

// Each call throws Refused if the process does not answer, or answers an error.
struct AdminClient {
  std::string GetText(const std::string& path) const;
  nlohmann::json Get(const std::string& path) const;
  nlohmann::json GetOption(const std::string& name) const;
  nlohmann::json Post(const std::string& path,
                      const nlohmann::json& body) const;

  std::string socket;
  absl::Duration timeout;
};

KNOBS_INTERNAL_END
