// Options as command-line flags. Pick the one call that fits the program.
//
//   int main(int argc, char** argv) {
//     std::vector<char*> positional = knobs::ParseCommandLine(argc, argv);
//   }
//
// Only a flag that was given counts, even if it equals the default. All three
// forms also take:
//
//   --knobs_file=PATH      Loads a config file or a directory. Repeatable.
//                          FORMAT:PATH names the file's format.
//   --knobs_optional_file=PATH   The same, for a path that may be absent.
//   --knobs_unknown=warn   Skips the unknown keys of those files.
//   --knobs_check          Checks flags, files, variables and rules, and exits.
//   --knobs_preset=NAME    Applies a preset. Repeatable.
//   --knobs_explain=NAME   Prints why an option has its value.
//   --knobs_print=FORMAT   Prints every option: text, json, markdown, schema,
//                          html, help, or a completion script for bash.

#pragma once

#include <string>
#include <string_view>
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
//
//   absl::Status status = knobs::RegisterAbslFlags();
//   absl::ParseCommandLine(argc, argv);
//   status.Update(knobs::Config::Global().Validate());
absl::Status RegisterAbslFlags();

// For a library, or a command line shared with another parser: takes only
// knobs' flags, all or nothing, and checks variables and rules. Stops at a "--"
// that is no flag's value. Returns the other arguments verbatim and in order,
// argv[0] first. It takes knobs' lines from a --flagfile, and returns that
// argument too, and any adopted flag that replaces such a line. Exits only for
// --knobs_check. Repeatable and thread-safe.
//
//   auto rest = knobs::ParseKnownFlags(argc, argv);
absl::StatusOr<std::vector<std::string>> ParseKnownFlags(
    int argc, const char* const* argv);

struct AdoptOptions {
  // With a prefix such as "APP_", the flag `retries` reads APP_RETRIES or
  // APP_retries. With none, adopted flags have no variables.
  std::string env_prefix{};

  // The names of the flags to treat as `.secret` options.
  std::vector<std::string> secrets{};

  // The flags that may change once start-up has ended, each as a name or as
  // "prefix*". The others are held back, as kStartup options are. If this is
  // empty, that is every ABSL_FLAG and no gflag; `{""}` matches none. A string
  // gflag is never reloadable, because programs read those with no lock.
  std::vector<std::string> reloadable{};

  // The flags to leave alone, in the same form.
  std::vector<std::string> except{};
};

// Makes an option of every ABSL_FLAG but Abseil's own, under the flag's name.
// Call this before parsing, and again for the flags of each plugin. A flag
// still holds its value, so absl::GetFlag sees what files and variables give,
// and absl::SetFlag counts as code. An adopted flag takes no overrides.
//
// A bad variable is no error here. The start-up calls report it, as for any
// option.
//
//   absl::Status status = knobs::AdoptAbslFlags({.env_prefix = "APP_"});
absl::Status AdoptAbslFlags(const AdoptOptions& options = {});

// For a variable that other libraries read too.
struct FlagsInVariableOptions {
  std::string prefix{};  // Only flags whose names begin with this are taken.
  bool ignore_unknown = false;
};

// Takes options from a variable that holds flags, such as "--app_n=2 --app_s='a
// b'", all or nothing. If the text does not begin with "-", it is the path of a
// file that has such flags. They rank just below each option's own variable,
// and replace what an earlier call with this prefix took from this variable.
//
//   absl::Status status = knobs::ReadFlagsFromVariable("APP_FLAGS");
absl::Status ReadFlagsFromVariable(std::string_view variable);
absl::Status ReadFlagsFromVariableWith(std::string_view variable,
                                       const FlagsInVariableOptions& options);

KNOBS_INTERNAL_END_PUBLIC
