// Abseil's parser, its flags for help, and its way of reporting errors.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Parses as absl::ParseCommandLine does, and exits after an error. It skips
// unknown flags, and does not act on flags such as --help. Returns argv[0]
// and the positional arguments. The flags of knobs do not take effect, but are
// added to `collected`, each as its name and text.
using CollectedFlags = std::vector<std::pair<std::string_view, std::string>>;
std::vector<char*> ParseWithAbseil(std::vector<const char*> argv,
                                   CollectedFlags& collected);

// Returns false, and does nothing, unless this thread is in ParseWithAbseil.
bool CollectFlag(std::string_view name, std::string_view text);

// These tell of the last parse: whether it set the flag `name`, and what
// --undefok lists.
bool AbseilSetFlag(std::string_view name);
std::vector<std::string> AbseilUndefok();

// Takes note of a flag such as --help or --version.
void SetUsageFlag(std::string_view name, std::string_view text);

// What those flags ask for.
struct Usage {
  enum class Is : uint8_t { kNothing, kVersion, kOnlyCheck, kHelp, kFullHelp };

  Is is = Is::kNothing;

  // For kHelp. If `match` is not empty, it picks the flags. Otherwise `in_file`
  // picks them by their file, and with `every_option` only the ABSL_FLAGs.
  std::string match{};
  std::function<bool(const std::string& file)> in_file{};
  bool every_option = false;
};
Usage UsageAskedFor();

std::string ProgramName();   // "" until Abseil has parsed.
std::string ProgramUsage();  // "" if the program has set none.
std::string ProgramVersion();
std::string NormalFileName(const char* file);

// Reports each line of `status` as Abseil reports a bad flag.
void ReportUsageError(const absl::Status& status);

KNOBS_INTERNAL_END
