// The names that nearly every header of knobs needs.

#pragma once

#include <string_view>
#include <type_traits>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

struct Arguments;
class Entry;
struct Handle;
struct Value;

// define.h reaches absl::Status only through this template, so it need not
// include or declare that class. support.h has the definition. The name is for
// the compiler's error in a file that lacks it.
template <typename T>
struct ForThisIncludeOptionH;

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

KNOBS_INTERNAL_END
