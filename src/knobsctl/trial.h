// Asks a running process, or a program, about values before they go into etcd.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "knobsctl/call.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN

inline bool CanTry(const CtlCall& call) {
  return !call.socket.empty() || !call.program.empty();
}

// Returns the dump, whose keys are the options that are no secrets.
nlohmann::json DumpForTrial(const CtlCall& call);

// Throws Refused unless the prefix may hold `texts`, and those in `new_keys`
// are options that are no secrets. Returns what PrintCaveats needs.
nlohmann::json TryPrefix(const CtlCall& call,
                         const std::map<std::string, std::string>& texts,
                         const std::vector<std::string>& new_keys);

KNOBS_INTERNAL_END
