// What knobs' flags mean, whichever parser found them.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "flags/repeated_flags.h"
#include "registry/proposal.h"

KNOBS_INTERNAL_BEGIN

// Makes the text that --knobs_print or --knobs_explain asks for.
using Report = std::function<absl::StatusOr<std::string>()>;

// Reflection shows this in place of a built-in flag's value. Given back to the
// flag, it changes nothing, and nor do kSecretText and kErrorText.
inline constexpr std::string_view kNoneText = "<none>";

// Who sets a flag. All but the last are the terms of Abseil's ParseFrom.
enum class Setter : uint8_t {
  kCommandLine,
  kCode,
  kCodeIfDefault,
  kNewDefault,
  kVariable,
};

// Collects the flags of one command line.
class GivenFlags {
 public:
  // `name` is that of an option, an alias or a built-in flag. `place` is a
  // Token's.
  void Add(std::string_view name, std::string_view text,
           std::string_view place = {});

  // Adds the flag of an adopted option that Abseil has parsed already.
  void AddParsed(Entry& entry, std::string_view text, std::string_view place);

  // True if there are reports, and each is help or a completion script.
  bool OnlyListsFlags() const { return lists_ > 0 && lists_ == reports.size(); }

  Setter setter = Setter::kCommandLine;
  std::string variable;  // For Setter::kVariable.
  std::string program;   // The name that completion is for.

  Proposal proposal;
  RepeatedFlags repeated;
  std::vector<Report> reports;

 private:
  void AddBuiltin(std::string_view name, std::string_view text);
  void AddReport(std::string_view text);
  void AddIfDefault(Entry& entry, std::string_view text, Origin origin);

  size_t lists_ = 0;  // How many of the reports are lists of flags.
};

// Returns the origin of a flag on the command line.
Origin FlagOrigin(std::string_view name, std::string_view place);

// Calls `add` and then `commit`, and returns the reports that were asked for.
// If another thread loads one of the same files meanwhile, this starts again.
absl::StatusOr<std::vector<Report>> CommitFlags(
    const std::function<void(GivenFlags&)>& add,
    const std::function<absl::Status(Proposal&)>& commit);

// Writes all of the reports to standard output, or none.
absl::Status PrintReports(const std::vector<Report>& reports);

KNOBS_INTERNAL_END
