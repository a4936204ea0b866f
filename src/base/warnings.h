// Sends warnings to the program's handler. support.h declares Warn itself.

#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN

void ReplaceWarningHandler(std::function<void(std::string_view)> handler);

inline void WarnUnlessOk(const absl::Status& status) {
  if (!status.ok()) Warn(ToStd(status.message()));
}

// Warnings with the same `key`, or else the same message, count as one.
void WarnOnce(const std::string& message, const std::string& key = "");

// Keeps this thread's warnings back until its outermost such scope has ended,
// so that the handler runs with no lock held and may use options.
class DeferWarnings {
 public:
  DeferWarnings();
  DeferWarnings(const DeferWarnings&) = delete;
  ~DeferWarnings();
};

KNOBS_INTERNAL_END
