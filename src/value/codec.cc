#include "knobs/internal/codec.h"

#include "absl/base/log_severity.h"
#include "absl/strings/numbers.h"
#include "base/text.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

bool ParseLogSeverity(std::string_view text, void* word, std::string* error) {
  const auto found = [word](auto severity) {
    *static_cast<Word*>(word) = static_cast<Word>(severity);
    return true;
  };
  const std::string lower = Lower(Trim(text));
#if !defined(ABSL_LTS_RELEASE_VERSION) || ABSL_LTS_RELEASE_VERSION >= 20240116
  if (lower == "dfatal" || lower == "klogdebugfatal") {
    return found(absl::kLogDebugFatal);
  }
#endif
  std::string_view name = lower;
  ConsumePrefix(name, "k");
  for (const absl::LogSeverity severity : absl::LogSeverities()) {
    if (SameIgnoringCase(name, absl::LogSeverityName(severity))) {
      return found(severity);
    }
  }
  int number = 0;
  if (StartsWith(name, "0x") ? absl::SimpleHexAtoi(ToAbsl(name), &number)
                             : absl::SimpleAtoi(ToAbsl(name), &number)) {
    return found(number);
  }
  *error = "write info, warning, error, fatal or an integer";
  return false;
}

std::string UnparseLogSeverity(const void* word) {
  const auto number = static_cast<int>(*static_cast<const Word*>(word));
  const auto severity = static_cast<absl::LogSeverity>(number);
  return severity == absl::NormalizeLogSeverity(severity)
             ? absl::LogSeverityName(severity)
             : Cat(number);
}

KNOBS_INTERNAL_END
