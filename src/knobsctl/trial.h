// Asks a running process, or a program, about values before they go into etcd.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "knobsctl/call.h"

KNOBS_INTERNAL_BEGIN

inline bool CanTry(const CtlCall& call) {
  return !call.socket.empty() || !call.program.empty();
}

// Returns the names of the options, each with whether it is a secret. A program
// does not name its secrets.
std::map<std::string, bool> OptionsForTrial(const CtlCall& call);

// Throws Refused unless the prefix may hold `texts`, and those in `new_keys`
// are options that are no secrets. Returns the names that need a restart.
std::vector<std::string> TryPrefix(
    const CtlCall& call, const std::map<std::string, std::string>& texts,
    const std::vector<std::string>& new_keys);

KNOBS_INTERNAL_END
