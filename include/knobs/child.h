// Gives a child process this thread's values, overrides included.
//
//   absl::StatusOr<std::vector<std::string>> environment =
//       knobs::ChildEnvironment();
//   // Pass the strings to posix_spawn or execve.
//
// Both calls fail on a value from a bad variable, and on one that text cannot
// carry, such as a string with a NUL byte. Make them before `fork`.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// Returns "--name=value" for each option whose value does not come from its
// definition, in the order of name. Secrets are left out, because other users
// can see a command line.
absl::StatusOr<std::vector<std::string>> ChildFlags();

struct ChildOptions {
  // If false, the secrets' variables are taken out, and so is any variable
  // whose text gives one a value, as APP_FLAGS=--app_token=S does.
  bool secrets = false;

  // Says that the child is given ChildFlags too, so that an option needs no
  // variable.
  bool with_flags = false;
};

// Returns the whole environment as "NAME=value", with each option's variable
// set to match. It fails if an option that has no variable has been changed.
absl::StatusOr<std::vector<std::string>> ChildEnvironment(
    ChildOptions options = {});

KNOBS_INTERNAL_END_PUBLIC
