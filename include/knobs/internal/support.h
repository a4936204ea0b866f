// What every library of knobs shares: call sites, errors and warnings.

#pragma once

#include <pthread.h>

#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

struct CallSite {
  // As a default argument, this gives the caller's place.
  static constexpr CallSite Here(const char* file = __builtin_FILE(),
                                 int line = __builtin_LINE()) {
    return {file, line};
  }

  // These have no initialisers, which would cost every guard two stores.
  const char* file;
  int line;
};

// The last argument of a write: text that you give, or else the C++ line.
struct Caller {
  // NOLINTBEGIN(google-explicit-constructor)
  Caller(CallSite place) : site(place) {}
  template <
      typename Text,
      std::enable_if_t<std::is_convertible_v<Text, std::string_view>, int> = 0>
  Caller(const Text& origin, CallSite place = CallSite::Here())
      : text(origin), site(place) {}
  // NOLINTEND(google-explicit-constructor)

  std::string_view text{};
  CallSite site;
};

// Opens the private parts of public classes to the library.
struct Access {
  template <typename Public>
  static auto& Rep(Public& object) {
    return object.rep_;
  }
  template <typename Public, typename... Args>
  static Public Make(Args&&... args) {
    return Public(static_cast<Args&&>(args)...);
  }
};

// Unlike Abseil's own functions, this records no place in knobs' source. Abseil
// 20260526 and later would print that place with the error.
absl::Status Error(absl::StatusCode code, std::string_view message);

// Returns `to` with each payload of `from` added.
absl::Status WithPayloadsOf(const absl::Status& from, absl::Status to);

// Returns an error with the code and payloads of `error`, and a new message.
absl::Status Reword(const absl::Status& error, std::string_view message);

// Gives a message to the warning handler, as soon as this thread holds no lock.
void Warn(std::string_view message);

// Puts off a pthread_cancel until the scope has ended.
// A cancellation acts in any call that waits, or that uses a file or a socket.
// It would end the process in a destructor, and leave other work half done.
class NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  NoCancellation(const NoCancellation&) = delete;
  ~NoCancellation() { pthread_setcancelstate(state_, &state_); }

 private:
  int state_ = 0;
};

KNOBS_INTERNAL_END
