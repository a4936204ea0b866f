// Gives KNOBS_OPTION the same syntax in C++17 as in C++20, with no warning
// under -Wpedantic.

#ifndef KNOBS_INTERNAL_MACRO_SUPPORT_H_
#define KNOBS_INTERNAL_MACRO_SUPPORT_H_

// C++17 has designated initialisers only as an extension. clang can allow that
// one extension. g++ before 12 cannot, so there the expression may use any.
#ifdef __clang__
#define KNOBS_INTERNAL_BEGIN_DESIGNATORS \
  _Pragma("clang diagnostic push")       \
      _Pragma("clang diagnostic ignored \"-Wc++20-designator\"")
#define KNOBS_INTERNAL_END_DESIGNATORS _Pragma("clang diagnostic pop")
#define KNOBS_INTERNAL_EXTENSION
#else
#define KNOBS_INTERNAL_BEGIN_DESIGNATORS
#define KNOBS_INTERNAL_END_DESIGNATORS
#define KNOBS_INTERNAL_EXTENSION __extension__
#endif

// Turns `help` into `help, {}`, and `help, fields` into `help, {fields}`.
//
// C++17 wants an argument for every `...`, so each case has a macro of its own.
// If `help` is alone, the second argument is KNOBS_INTERNAL_IF_ALONE, whose
// expansion moves KNOBS_INTERNAL_NO_SPEC into the place that is picked.
#define KNOBS_INTERNAL_HELP_AND_SPEC(...)                               \
  KNOBS_INTERNAL_PICK(                                                  \
      KNOBS_INTERNAL_SECOND(__VA_ARGS__, KNOBS_INTERNAL_IF_ALONE, ~)(), \
      KNOBS_INTERNAL_WITH_SPEC, ~)                                      \
  (__VA_ARGS__)
#define KNOBS_INTERNAL_PICK(...) KNOBS_INTERNAL_SECOND(__VA_ARGS__)
#define KNOBS_INTERNAL_SECOND(first, second, ...) second
#define KNOBS_INTERNAL_IF_ALONE() ~, KNOBS_INTERNAL_NO_SPEC
#define KNOBS_INTERNAL_NO_SPEC(help) \
  help, {}
#define KNOBS_INTERNAL_WITH_SPEC(help, ...) \
  help, { __VA_ARGS__ }

#endif  // KNOBS_INTERNAL_MACRO_SUPPORT_H_
