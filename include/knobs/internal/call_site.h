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

  const char* file = "";
  int line = 0;
};

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_CALL_SITE_H_
