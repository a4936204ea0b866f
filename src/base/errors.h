// Makes and collects errors.

#pragma once

#include <cerrno>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "base/text.h"
#include "knobs/internal/support.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN

inline absl::Status InvalidArgument(std::string_view message) {
  return Error(absl::StatusCode::kInvalidArgument, message);
}
inline absl::Status NotFound(std::string_view message) {
  return Error(absl::StatusCode::kNotFound, message);
}
inline absl::Status AlreadyExists(std::string_view message) {
  return Error(absl::StatusCode::kAlreadyExists, message);
}
inline absl::Status FailedPrecondition(std::string_view message) {
  return Error(absl::StatusCode::kFailedPrecondition, message);
}
absl::Status ErrnoStatus(int number = errno);
absl::Status SystemStatus(std::error_code error);  // OK for no error.

[[noreturn]] void Fatal(std::string_view message);
inline void DieUnlessOk(const absl::Status& status) {
  if (!status.ok()) Fatal(ToStd(status.message()));
}

// Puts `subject` and a colon before an error's message. An OK status stays OK.
inline absl::Status About(std::string_view subject,
                          const absl::Status& status) {
  if (status.ok()) return status;
  return Reword(status, Cat(subject, ": ", status.message()));
}

// Collects errors to report together, one on each line.
class Errors {
 public:
  void Add(const absl::Status& status) {
    if (!status.ok()) AddError(status);
  }

  bool empty() const { return count_ == 0; }

  // Once this is true, further errors are counted and their messages dropped.
  bool full() const { return count_ >= kMaxLines; }

  // The code is the errors' own, or InvalidArgument if they differ. For each
  // type of payload, the result has the first one.
  absl::Status ToStatus() const;

 private:
  static constexpr size_t kMaxLines = 100;

  void AddError(const absl::Status& error);

  absl::Status summary_;  // Has the code and the payloads, but no message.
  std::string lines_;
  size_t count_ = 0;
};

KNOBS_INTERNAL_END
