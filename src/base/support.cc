#include "knobs/internal/support.h"

#include "absl/strings/cord.h"
#include "base/text.h"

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

KNOBS_INTERNAL_END
