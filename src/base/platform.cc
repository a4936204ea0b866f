#include "base/platform.h"

#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "base/errors.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN

absl::Status ErrnoStatus(int number) {
  return Error(absl::ErrnoToStatusCode(number),
               std::generic_category().message(number));
}

absl::Status Print(std::string_view text) {
  const bool ok =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
      std::fflush(stdout) == 0;
  return ok ? absl::OkStatus() : ErrnoStatus();
}

void Fatal(std::string_view message) {
  const NoCancellation no_cancellation;
  std::fputs(Cat("knobs: fatal: ", message, "\n").c_str(), stderr);
  std::abort();
}

KNOBS_INTERNAL_END
