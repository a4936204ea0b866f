// What KNOBS_OPTION expands to, and how an option enters the registry.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

#include "absl/base/attributes.h"
#include "absl/base/optimization.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/spec_view.h"

// `type` and `arguments` come in parentheses, because a macro in either may
// have expanded to text with commas.
//
// The linker merges inline definitions without comparing them. So the function
// that evaluates the arguments is a template on their digest, and each source
// file registers the definition as that file saw it.
#define KNOBS_INTERNAL_OPTION(type, variable, name, default_text, rest_text,   \
                              arguments)                                       \
  constexpr ::std::uint64_t knobs_internal_digest_##variable =                 \
      ::knobs::internal::Digest(default_text, rest_text);                      \
  extern "C++" {                                                               \
  template <::std::uint64_t>                                                   \
  ABSL_ATTRIBUTE_COLD void KnobsInternalEvaluate_##variable(                   \
      ::knobs::internal::Arguments&);                                          \
  ABSL_CONST_INIT inline ::knobs::Option<KNOBS_INTERNAL_UNWRAP type> variable( \
      {__FILE__, __LINE__}, name, knobs_internal_digest_##variable,            \
      &KnobsInternalEvaluate_##variable<knobs_internal_digest_##variable>);    \
  template <::std::uint64_t>                                                   \
  void KnobsInternalEvaluate_##variable(                                       \
      ::knobs::internal::Arguments& knobs_internal_out) {                      \
    /* C++17 has designated initialisers only as an extension. */              \
    KNOBS_INTERNAL_EXTENSION                                                   \
    ::knobs::internal::Fill<KNOBS_INTERNAL_UNWRAP type>(                       \
        knobs_internal_out, KNOBS_INTERNAL_UNWRAP arguments);                  \
  }                                                                            \
  }                                                                            \
  [[maybe_unused]] static const bool knobs_internal_registered_##variable =    \
      ::knobs::internal::Register(                                             \
          ::knobs::internal::Access::Rep(variable), name,                      \
          ::knobs::internal::kType<KNOBS_INTERNAL_UNWRAP type>,                \
          knobs_internal_digest_##variable,                                    \
          &KnobsInternalEvaluate_##variable<knobs_internal_digest_##variable>, \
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

KNOBS_INTERNAL_BEGIN_PUBLIC
template <typename T>
struct Spec;
KNOBS_INTERNAL_END_PUBLIC

KNOBS_INTERNAL_BEGIN

// The low bits of a digest say what its definition seems to have. They tell
// which options must be evaluated before their first use.
inline constexpr uint64_t kHasOtherNames = 1;
inline constexpr uint64_t kHasSecret = 2;
inline constexpr uint64_t kHasLimits = 4;
inline constexpr uint64_t kHasCheck = 8;
inline constexpr uint64_t kHasReads = 16;  // Outside the check.

// `start` is the first three letters after a dot.
constexpr uint64_t HintOf(std::string_view start, uint64_t so_far) {
  if (start == "ali" || start == "env") return kHasOtherNames;
  if (start == "che") return kHasCheck | kHasLimits;
  if (start == "min" || start == "max" || start == "cho") return kHasLimits;
  if (start == "Get" || start == "Vie")
    return (so_far & kHasCheck) == 0 ? kHasReads : 0;
  return start == "sec" ? kHasSecret : 0;
}

// Hashes a definition as it is written, at compile time. A literal help does
// not count, nor do spaces outside string literals.
constexpr uint64_t Digest(const char* default_text, const char* help_and_spec) {
  uint64_t hash = 0;
  uint64_t bits = 0;
  for (bool in_help : {false, true}) {
    const char* at = in_help ? help_and_spec : default_text;
    for (bool quoted = false, escaped = false; *at != '\0'; ++at) {
      if (*at == '"' && !escaped) quoted = !quoted;
      escaped = *at == '\\' && !escaped;
      if (!quoted && *at == ' ') continue;
      in_help = in_help && (quoted || *at == '"');
      if (in_help) continue;
      hash = (hash ^ static_cast<unsigned char>(*at)) * 0x100000001b3U;
      if (!quoted && *at == '.')
        bits |= HintOf(std::string_view(at + 1).substr(0, 3), bits);
    }
  }
  return hash << 5U | bits;
}

using Metadata = Spec<WithoutLimits>;

// The evaluated arguments of a definition, with their types erased.
struct Arguments {
  // These are out of line, so that each file of options does not compile them.
  Arguments();
  Arguments(const Arguments&) = delete;
  ~Arguments();
  void SetHelp(std::string_view text, bool is_literal);
  void SetPlainFields(const PlainView& fields);
  Metadata& EditSpec();
  Limits& EditLimits();

  Value default_value;
  std::string_view help;  // A literal, or else a view of `help_copy`.
  const Metadata* spec;   // One that lives for ever, or else `own_spec`.
  const Limits* limits;   // NoLimits(), or else `own_limits`.

  char* help_copy = nullptr;
  Metadata* own_spec = nullptr;
  Limits* own_limits = nullptr;
};

struct Help {
  template <typename Text>
  Help(const Text& given)  // NOLINT(google-explicit-constructor)
      : text(given), is_literal(std::is_array_v<Text>) {}

  std::string_view text;
  bool is_literal;
};

template <typename T>
void CopyLimitsIfAny(const SpecView<T>& spec, Arguments& out) {
  if (spec.min.is_set() || spec.max.is_set() || spec.check.erased != nullptr ||
      internal::CountChoices(spec) != 0)
    internal::CopyLimits(spec, out.EditLimits());
}

// Neither overload is inlined, so one copy serves all the options of a type. An
// empty spec, `{}`, picks the first, which saves the compiler from building a
// view.
template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void Fill(Arguments& out, const V& default_value,
                                  Help help, std::nullptr_t /*no_spec*/) {
  static_assert(IsRightKind<V, T>(),
                "knobs: the default is of the wrong kind for the option's "
                "type, such as a number for a bool or a float for an integer");
  out.default_value = internal::Encode(default_value);
  out.SetHelp(help.text, help.is_literal);
}

template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void Fill(Arguments& out, const V& default_value,
                                  Help help, const SpecView<T>& spec) {
  out.SetPlainFields(internal::PlainViewOf(spec));
  internal::CopyLimitsIfAny(spec, out);
  internal::Fill<T>(out, default_value, help, nullptr);
}

// Joins a KNOBS_OPTION's handle to its entry, which it makes if there is none.
ABSL_ATTRIBUTE_NOINLINE Entry& Attach(const Handle& handle);

// This works even in a static constructor that runs before Register has.
inline Entry& EntryOf(const Handle& handle) {
  Entry* entry = handle.entry.load(std::memory_order_acquire);
  return ABSL_PREDICT_TRUE(entry != nullptr) ? *entry : Attach(handle);
}
template <typename TypedOption>
Entry& EntryOf(const TypedOption& option) {
  return EntryOf(Access::Rep(option));
}

// Registers a KNOBS_OPTION as one source file saw it.
bool Register(const Handle& handle, const char* name, const Type& type,
              uint64_t digest, void (*evaluate)(Arguments&), const char* file,
              int line);

KNOBS_INTERNAL_END
