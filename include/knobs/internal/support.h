// What every library of knobs shares: errors and warnings.

#pragma once

#include <string_view>

#include "absl/base/attributes.h"
#include "absl/status/status.h"
#include "knobs/internal/basics.h"

KNOBS_INTERNAL_BEGIN

// The members of Option that return a status.
absl::Status SetValue(Entry& entry, const Value& value, CallSite site);
absl::Status SetDefaultValue(Entry& entry, const Value& value, CallSite site);
absl::Status ResetValue(Entry& entry);

// Registers an option for Config::Define.
absl::Status RegisterAtRunTime(const Handle& handle, std::string_view name,
                               Arguments& arguments);

template <typename T>
struct ForThisIncludeOptionH {
  using Status = absl::Status;
  static constexpr auto& Set = SetValue;
  static constexpr auto& SetDefault = SetDefaultValue;
  static constexpr auto& Reset = ResetValue;
};

// Unlike Abseil's own functions, this records no place in knobs' source. Abseil
// 20260526 and later would print that place with the error.
ABSL_ATTRIBUTE_COLD absl::Status Error(absl::StatusCode code,
                                       std::string_view message);

// Returns `to` with each payload of `from` added.
absl::Status WithPayloadsOf(const absl::Status& from, absl::Status to);

// Returns an error with the code and payloads of `error`, and a new message.
ABSL_ATTRIBUTE_COLD absl::Status Reword(const absl::Status& error,
                                        std::string_view message);

// Gives a message to the warning handler, as soon as this thread holds no lock.
ABSL_ATTRIBUTE_COLD void Warn(std::string_view message);

// Puts off a pthread_cancel until the scope has ended.
// A cancellation acts in any call that waits, or that uses a file or a socket.
// It would end the process in a destructor, and leave other work half done.
class NoCancellation {
 public:
  NoCancellation();
  NoCancellation(const NoCancellation&) = delete;
  ~NoCancellation();

 private:
  [[maybe_unused]] int state_ = 0;
};

KNOBS_INTERNAL_END
