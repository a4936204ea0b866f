// Lets KNOBS_OPTION leave out its spec in C++17, with no warning under
// -Wpedantic.

#pragma once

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
