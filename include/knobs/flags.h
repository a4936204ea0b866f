// Options as command-line flags. Pick the one call that fits the program.
//
//   int main(int argc, char** argv) {
//     std::vector<char*> positional = knobs::ParseCommandLine(argc, argv);
//   }
//
// Only a flag that was given counts, even if it equals the default. All three
// forms also take:
//
//   --knobs_file=PATH      Loads a JSON config file. Repeatable.
//   --knobs_preset=NAME    Applies a preset. Repeatable.
//   --knobs_explain=NAME   Prints why an option has its value.
//   --knobs_print=FORMAT   Prints every option: text, json, markdown or schema.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/option.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

// Call this in place of absl::ParseCommandLine. It parses options and the
// program's ABSL_FLAGs, and checks variables and rules. Returns argv[0] and the
// positional arguments. Exits with status 1 after an error or --help, and with
// 0 after --knobs_print or --knobs_explain.
std::vector<char*> ParseCommandLine(int argc, char** argv);

// For a program that keeps its own absl::ParseCommandLine: makes every option,
// present and future, an Abseil flag. The error is AlreadyExists if an
// ABSL_FLAG has an option's name. Repeatable and thread-safe.
//
// Abseil sets flags one by one, so call Config::Validate after parsing. It
// checks variables and rules, and prints for --knobs_print and --knobs_explain.
absl::Status RegisterAbslFlags();

// For a library, or a command line shared with another parser: takes only
// knobs' flags, all or nothing, and checks variables and rules. Stops at a "--"
// that is no flag's value. Returns the other arguments verbatim and in order,
// argv[0] first. Never exits. Repeatable and thread-safe.
absl::StatusOr<std::vector<std::string>> ParseKnownFlags(
    int argc, const char* const* argv);

KNOBS_INTERNAL_END_PUBLIC
