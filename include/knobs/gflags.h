// Gives a program's gflags what options have. Link knobs::gflags.
//
//   if (auto s = knobs::AdoptGflags({.reloadable = {"v"}}); !s.ok()) return s;
//   gflags::ParseCommandLineFlags(&argc, &argv, true);
//   return knobs::Config::Global().Validate();

#pragma once

#include "absl/status/status.h"
#include "knobs/config.h"  // IWYU pragma: export
#include "knobs/flags.h"   // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

// Makes an option of every gflag but gflags' own, and a gflag of every option
// and built-in flag. Call this before parsing, and again for each plugin.
//
// A gflag still holds its value. knobs first writes it when start-up ends, in
// knobs::ParseCommandLine or else in Config::Validate. Its validator runs only
// for a value that wins, and can refuse the whole commit. `FLAGS_x = 3` and
// SetCommandLineOption count as code.
absl::Status AdoptGflags(const AdoptOptions& options = {});

KNOBS_INTERNAL_END_PUBLIC
