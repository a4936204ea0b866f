#include "base/errors.h"

#include <utility>

#include "absl/strings/cord.h"

KNOBS_INTERNAL_BEGIN
namespace {

absl::Status WithPayloadsOf(const absl::Status& from, absl::Status to) {
  from.ForEachPayload([&](absl::string_view type, const absl::Cord& payload) {
    to.SetPayload(type, payload);
  });
  return to;
}

}  // namespace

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

absl::Status Reword(const absl::Status& error, std::string_view message) {
  return WithPayloadsOf(error, Error(error.code(), message));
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
