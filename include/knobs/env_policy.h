// Which environment variables options read, unless their spec names one.
//
//   config.SetEnvPolicy({.prefix = "APP_"});  // --verbose reads APP_VERBOSE.

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <string>
#include <vector>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

struct EnvPolicy {
  // Goes before each variable that is made from a name or an alias.
  std::string prefix{};

  // If this is false, no variable is made from a name or an alias.
  bool automatic = true;

  // The policy passes over options whose names begin with one of these, in any
  // case. This is for a library's options, such as "jax_".
  std::vector<std::string> keep{};
};

KNOBS_INTERNAL_END_PUBLIC
