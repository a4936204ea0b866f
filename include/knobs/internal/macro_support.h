// What KNOBS_OPTION and KNOBS_OPTION_NAMED expand to.

#pragma once

// `type` and `arguments` come in parentheses, because a macro in either may
// have expanded to text with commas. `text` is the arguments as they were
// written.
#define KNOBS_INTERNAL_OPTION(type, variable, name, text, arguments)           \
  ABSL_ATTRIBUTE_COLD inline void KnobsInternalEvaluate_##variable(            \
      ::knobs::internal::Arguments&);                                          \
  extern "C++" {                                                               \
  ABSL_CONST_INIT inline ::knobs::Option<KNOBS_INTERNAL_UNWRAP type> variable( \
      {__FILE__, __LINE__}, name, text, &KnobsInternalEvaluate_##variable);    \
  }                                                                            \
  inline void KnobsInternalEvaluate_##variable(                                \
      ::knobs::internal::Arguments& knobs_internal_out) {                      \
    /* C++17 has designated initialisers only as an extension. */              \
    __extension__ ::knobs::internal::FillDefinition<                           \
        KNOBS_INTERNAL_UNWRAP type>(knobs_internal_out,                        \
                                    KNOBS_INTERNAL_UNWRAP arguments);          \
  }                                                                            \
  [[maybe_unused]] static const bool knobs_internal_registered_##variable =    \
      ::knobs::internal::Register(                                             \
          ::knobs::internal::Access::Rep(variable), name,                      \
          ::knobs::internal::kType<KNOBS_INTERNAL_UNWRAP type>, text,          \
          __FILE__, __LINE__)
#define KNOBS_INTERNAL_UNWRAP(...) __VA_ARGS__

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
