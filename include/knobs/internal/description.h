// The arguments of a definition, evaluated and with their type erased.

#ifndef KNOBS_INTERNAL_DESCRIPTION_H_
#define KNOBS_INTERNAL_DESCRIPTION_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/attributes.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/limits.h"
#include "knobs/internal/traits.h"
#include "knobs/internal/value.h"
#include "knobs/spec.h"

namespace knobs::internal {

struct Description {
  // Out of line, so that a file of options does not compile them.
  void SetBasics(const Type& type, Value value, std::string_view help_text);
  void SetTexts(const std::optional<std::string>& variable,
                const std::vector<std::string>& old_names,
                const std::string& notice);

  Domain domain;
  Value default_value;
  std::string help;
  std::optional<std::string> env;
  std::vector<std::string> aliases;
  std::string deprecated;
  Mutability mutability = Mutability::kScoped;
  bool in_fingerprint = false;
};

// Never inlined: one copy serves all the options of a type. An empty spec,
// `{}`, picks this overload, and so costs the compiler no Spec to build and
// destroy.
template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void Describe(Description& out, const V& default_value,
                                      std::string_view help,
                                      std::nullptr_t /*no_spec*/) {
  static_assert(RightKindFor<V, T>,
                "knobs: the default is of the wrong kind for the option's "
                "type, such as a number for a bool or a float for an integer");
  out.SetBasics(kType<T>, internal::Encode(default_value), help);
}

template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void Describe(Description& out, const V& default_value,
                                      std::string_view help,
                                      const Spec<T>& spec) {
  internal::Describe<T>(out, default_value, help, nullptr);
  internal::FillDomain<T>(spec, out.domain);
  out.domain.secret = spec.secret;
  out.SetTexts(spec.env, spec.aliases, spec.deprecated);
  out.mutability = spec.mutability;
  out.in_fingerprint = spec.in_fingerprint;
}

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_DESCRIPTION_H_
