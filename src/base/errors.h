// Builds an error out of other errors.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN

// Puts `subject` and a colon before an error's message. An OK status stays OK.
inline absl::Status About(std::string_view subject,
                          const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), Cat(subject, ": ", status.message())};
}

// Collects errors to report together, one on each line.
class Errors {
 public:
  void Add(const absl::Status& status) {
    if (status.ok()) return;
    code_ = empty() || code_ == status.code()
                ? status.code()
                : absl::StatusCode::kInvalidArgument;
    if (!full()) lines_ += Cat(empty() ? "" : "\n", status.message());
    ++count_;
  }

  bool empty() const { return count_ == 0; }

  // Once this is true, further errors are counted and their messages dropped.
  bool full() const { return count_ >= kMaxLines; }

  // The code is the errors' own, or InvalidArgument if they differ.
  absl::Status ToStatus() const {
    if (count_ <= kMaxLines) return {code_, lines_};
    return {code_, Cat(lines_, "\nand ", count_ - kMaxLines, " more")};
  }

 private:
  static constexpr size_t kMaxLines = 100;

  absl::StatusCode code_ = absl::StatusCode::kOk;
  std::string lines_;
  size_t count_ = 0;
};

KNOBS_INTERNAL_END
