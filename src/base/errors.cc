#include "base/errors.h"

#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "absl/strings/cord.h"
#include "base/os/os.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The first of these is chosen if a Status takes a source location.
template <typename Status>
auto MakeStatus(absl::StatusCode code, absl::string_view message, int /*first*/)
    -> decltype(Status(code, message, {})) {
  return {code, message, {}};
}
template <typename Status>
Status MakeStatus(absl::StatusCode code, absl::string_view message,
                  long /*second*/) {
  return {code, message};
}

}  // namespace

absl::Status Error(absl::StatusCode code, std::string_view message) {
  return MakeStatus<absl::Status>(code, ToAbsl(message), 0);
}

absl::Status WithPayloadsOf(const absl::Status& from, absl::Status to) {
  from.ForEachPayload([&](absl::string_view type, const absl::Cord& payload) {
    to.SetPayload(type, payload);
  });
  return to;
}

absl::Status Reword(const absl::Status& error, std::string_view message) {
  return WithPayloadsOf(error, Error(error.code(), message));
}

absl::Status ErrnoStatus(int number) {
  return Error(absl::ErrnoToStatusCode(number),
               std::generic_category().message(number));
}

// Where it can, this gives errno's words, which are the same on every system.
absl::Status SystemStatus(std::error_code error) {
  if (!error) return absl::OkStatus();
  const std::error_condition usual = error.default_error_condition();
  return usual.category() == std::generic_category()
             ? ErrnoStatus(usual.value())
             : Error(absl::StatusCode::kUnknown,
                     Cat("system error ", error.value()));
}

void Fatal(std::string_view message) {
  const NoCancellation no_cancellation;
  os::Print(Cat("knobs: fatal: ", message, "\n"), stderr).IgnoreError();
  std::abort();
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
