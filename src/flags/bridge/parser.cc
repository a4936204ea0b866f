#include "flags/bridge/parser.h"

#include "absl/cleanup/cleanup.h"
#include "absl/flags/flag.h"
#include "absl/flags/internal/parse.h"
#include "absl/flags/internal/program_name.h"
#include "absl/flags/internal/usage.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/str_split.h"
#include "base/os/os.h"
#include "base/text.h"
#include "flags/gflags_hooks.h"

KNOBS_INTERNAL_BEGIN

namespace abseil = absl::flags_internal;

static thread_local CollectedFlags* collector = nullptr;

bool CollectFlag(std::string_view name, std::string_view text) {
  if (collector != nullptr) collector->emplace_back(name, text);
  return collector != nullptr;
}

std::vector<char*> ParseWithAbseil(std::vector<const char*> argv,
                                   CollectedFlags& collected) {
  collector = &collected;
  const absl::Cleanup stop = [] { collector = nullptr; };
  return abseil::ParseCommandLineImpl(
      static_cast<int>(argv.size()), const_cast<char**>(argv.data()),
#if defined(ABSL_LTS_RELEASE_VERSION) && ABSL_LTS_RELEASE_VERSION < 20230802
      abseil::ArgvListAction::kRemoveParsedArgs,
#endif
      abseil::UsageFlagsAction::kIgnoreUsage,
      abseil::OnUndefinedFlag::kIgnoreUndefined);
}

bool AbseilSetFlag(std::string_view name) {
  return abseil::WasPresentOnCommandLine(ToAbsl(name));
}

std::vector<std::string> AbseilUndefok() {
  return absl::GetFlag(FLAGS_undefok);
}

void SetUsageFlag(std::string_view name, std::string_view text) {
  abseil::DeduceUsageFlags(ToAbsl(name), ToAbsl(text));
}

Usage UsageAskedFor() {
  const absl::FlagsUsageConfig config = abseil::GetUsageConfig();
  const std::string match = abseil::GetFlagsHelpMatchSubstr();
  switch (abseil::GetFlagsHelpMode()) {
    case abseil::HelpMode::kNone:
      return {};
    case abseil::HelpMode::kVersion:
      return {Usage::Is::kVersion};
    case abseil::HelpMode::kOnlyCheckArgs:
      return {Usage::Is::kOnlyCheck};
    case abseil::HelpMode::kImportant:
      return {Usage::Is::kHelp, "", config.contains_help_flags, true};
    case abseil::HelpMode::kShort:
      return {Usage::Is::kHelp, "", config.contains_helpshort_flags};
    case abseil::HelpMode::kPackage:
      return {Usage::Is::kHelp, "", config.contains_helppackage_flags};
    case abseil::HelpMode::kMatch:
      return {match.empty() ? Usage::Is::kFullHelp : Usage::Is::kHelp, match};
    default:
      return {Usage::Is::kFullHelp};
  }
}

std::string ProgramName() {
  const std::string name = abseil::ShortProgramInvocationName();
  return name == "UNKNOWN" ? "" : name;
}

std::string ProgramUsage() {
  std::string usage(absl::ProgramUsageMessage());
  const GflagsHooks* gflags = gflags_hooks.load();
  // Each library gives a warning in place of a message that was never set.
  if (gflags != nullptr && StartsWith(usage, "Warning: Set"))
    usage = gflags->usage();
  return StartsWith(usage, "Warning: Set") ? "" : usage;
}

std::string ProgramVersion() {
  const GflagsHooks* gflags = gflags_hooks.load();
  if (gflags != nullptr && *gflags->version() != '\0')
    return Cat(ProgramName(), " version ", gflags->version(), "\n");
  const absl::FlagsUsageConfig config = abseil::GetUsageConfig();
  return config.version_string ? config.version_string() : "";
}

std::string NormalFileName(const char* file) {
  return abseil::GetUsageConfig().normalize_filename(file);
}

void ReportUsageError(const absl::Status& status) {
  if (status.ok()) return;
  for (const absl::string_view line : absl::StrSplit(status.message(), '\n')) {
    // Abseil would print the same, but garble it on a console of Windows.
    os::Print(Cat("ERROR: ", line, "\n"), stderr).IgnoreError();
    ABSL_INTERNAL_C_SYMBOL(AbslInternalReportFatalUsageError)(line);
  }
}

KNOBS_INTERNAL_END
