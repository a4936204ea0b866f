#include "fetcher.h"

#include <cstdint>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"

enum class Backoff : uint8_t { kFixed, kDoubling };

bool AbslParseFlag(absl::string_view text, Backoff* backoff,
                   std::string* error) {
  *backoff = text == "fixed" ? Backoff::kFixed : Backoff::kDoubling;
  *error = "write fixed or doubling";
  return text == "fixed" || text == "doubling";
}

std::string AbslUnparseFlag(Backoff backoff) {
  return backoff == Backoff::kFixed ? "fixed" : "doubling";
}

ABSL_FLAG(int, retries, 3, "How many times to try again.");
ABSL_FLAG(absl::Duration, timeout, absl::Seconds(10), "The limit on one try.");
ABSL_FLAG(Backoff, backoff, Backoff::kFixed,
          "How the pause between tries grows.");
ABSL_FLAG(std::vector<std::string>, mirrors, {}, "Other hosts to try.");

std::string PlanFetch(const std::string& url) {
  return absl::StrCat(url, ": ", absl::GetFlag(FLAGS_retries), " retries of ",
                      absl::FormatDuration(absl::GetFlag(FLAGS_timeout)), ", ",
                      AbslUnparseFlag(absl::GetFlag(FLAGS_backoff)),
                      ", mirrors [",
                      absl::StrJoin(absl::GetFlag(FLAGS_mirrors), " "), "]");
}
