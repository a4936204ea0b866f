// Opens the private parts of public classes to the library.

#ifndef KNOBS_INTERNAL_ACCESS_H_
#define KNOBS_INTERNAL_ACCESS_H_

#include "knobs/version.h"

namespace knobs::internal {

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

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_ACCESS_H_
