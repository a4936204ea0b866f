#include "base/errors.h"

#include <utility>

KNOBS_INTERNAL_BEGIN

absl::Status InvalidArgument(std::string_view message) {
  return Error(absl::StatusCode::kInvalidArgument, message);
}

absl::Status NotFound(std::string_view message) {
  return Error(absl::StatusCode::kNotFound, message);
}

absl::Status AlreadyExists(std::string_view message) {
  return Error(absl::StatusCode::kAlreadyExists, message);
}

absl::Status FailedPrecondition(std::string_view message) {
  return Error(absl::StatusCode::kFailedPrecondition, message);
}

void Errors::AddError(const absl::Status& error) {
  const absl::StatusCode code = empty() || summary_.code() == error.code()
                                    ? error.code()
                                    : absl::StatusCode::kInvalidArgument;
  summary_ = WithPayloadsOf(summary_, WithPayloadsOf(error, Error(code, "")));
  if (!full()) lines_ += Cat(empty() ? "" : "\n", error.message());
  ++count_;
}

absl::Status Errors::ToStatus() const {
  if (count_ <= kMaxLines) return Reword(summary_, lines_);
  return Reword(summary_, Cat(lines_, "\nand ", count_ - kMaxLines, " more"));
}

KNOBS_INTERNAL_END
