// What a commit changed.
//
//   absl::StatusOr<knobs::Outcome> outcome = knobs::ReloadFiles();
//   if (!outcome.ok()) return outcome.status();
//   for (const knobs::Change& change : outcome->changed) {
//     std::cout << change.name << " is now " << change.after << "\n";
//   }

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <string>
#include <vector>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// An option whose process-wide value changed. The values are text, as ReadText
// gives it. A secret's text is "<secret>", and a bad variable's is "<error>".
struct Change {
  std::string name;
  std::string before;
  std::string after;
  std::string origin;  // Where `after` comes from, for people.
  std::string actor;   // Who asked for the change, if that was given.
};

struct Outcome {
  std::vector<Change> changed;  // In the order of name.

  // The kStartup options that keep their values, because the program has read
  // them already. In the order of name.
  std::vector<std::string> needs_restart;

  // The keys that name no option and were skipped, up to 10,000.
  std::vector<std::string> ignored;
};

KNOBS_INTERNAL_END_PUBLIC
