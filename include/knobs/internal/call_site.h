#ifndef KNOBS_INTERNAL_CALL_SITE_H_
#define KNOBS_INTERNAL_CALL_SITE_H_

namespace knobs::internal {

// A place in the program's source. As a default argument, `Here()` is the
// caller's place.
struct CallSite {
  static constexpr CallSite Here(const char* file = __builtin_FILE(),
                                 int line = __builtin_LINE()) {
    return {file, line};
  }

  // Not initialised, which would cost every guard two stores.
  const char* file;
  int line;
};

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_CALL_SITE_H_
