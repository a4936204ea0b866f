// What knobs' flags mean, whichever parser found them.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "flags/arguments.h"
#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// Makes the text that --knobs_print or --knobs_explain asks for.
using Report = std::function<absl::StatusOr<std::string>()>;

// Reflection shows these, and kSecretText, in place of a value: for a built-in
// flag, and for an option with an error. Given back to the flag, they change
// nothing.
inline constexpr std::string_view kNoneText = "<none>";
inline constexpr std::string_view kErrorText = "<error>";

// Who sets a flag, in the terms of Abseil's ParseFrom.
enum class Setter : uint8_t {
  kCommandLine,
  kCode,
  kCodeIfDefault,
  kNewDefault
};

// Collects the flags of one command line.
struct GivenFlags {
  // `name` is that of an option, an alias or a built-in flag.
  void Add(std::string_view name, std::string_view text,
           Setter setter = Setter::kCommandLine);

  Proposal proposal;
  std::vector<Report> reports;
};

// Calls `add` and then `commit`, and returns the reports that were asked for.
// If another thread loads one of the same files meanwhile, this starts again.
absl::StatusOr<std::vector<Report>> CommitFlags(
    const std::function<void(GivenFlags&)>& add,
    const std::function<absl::Status(Proposal&)>& commit);

struct BuiltinFlag {
  std::string_view name;
  std::string_view help;
  void (*add)(std::string_view text, GivenFlags& given);
};
extern const std::array<BuiltinFlag, 4> kBuiltinFlags;

// Returns null if no built-in flag has this name.
const BuiltinFlag* FindBuiltinFlag(std::string_view name);

// Writes all of the reports to standard output, or none.
absl::Status PrintReports(const std::vector<Report>& reports);

// Commits one flag that Abseil has set outside knobs::ParseCommandLine. Abseil
// does not say when its parse ends, so a report waits for PrintWaitingReports
// or, failing that, for the program's exit.
absl::Status CommitFlag(std::string_view name, std::string_view text,
                        Setter setter);
absl::Status PrintWaitingReports();

KNOBS_INTERNAL_END
