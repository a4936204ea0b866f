// An option's default, help and spec, evaluated and with their type erased.

#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/attributes.h"
#include "knobs/internal/domain.h"
#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN

struct Definition {
  // This is out of line, so that each file of options does not compile it.
  void SetTexts(const std::optional<std::string>& variable,
                const std::vector<std::string>& old_names,
                const std::string& notice, const std::string& heading,
                const std::vector<std::string>& words);

  // FillDefinition copies these from the user's arguments.
  std::string help;
  std::optional<std::string> env;
  std::vector<std::string> aliases;
  std::string deprecated;
  std::string group;
  std::vector<std::string> tags;
  Domain domain;
  Mutability mutability = Mutability::kScoped;
  bool in_fingerprint = false;
  bool repeatable = false;
  bool hidden = false;

  // CompleteDefinition derives this.
  LayerPtr default_layer;

  // The values of other options that the evaluation read.
  std::vector<LayerPtr> inputs;

  // The option's last definition, which other threads may still be using.
  std::unique_ptr<const Definition> replaced;
};

// Fills `out` and `default_out`. The default is not validated yet. Neither
// overload is inlined, so one copy serves all the options of a type. An empty
// spec, `{}`, picks the first, which saves the compiler from building a Spec.
template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void FillDefinition(Definition& out, Value& default_out,
                                            const V& default_value,
                                            std::string_view help,
                                            std::nullptr_t /*no_spec*/) {
  static_assert(IsRightKind<V, T>(),
                "knobs: the default is of the wrong kind for the option's "
                "type, such as a number for a bool or a float for an integer");
  out.help = help;
  default_out = internal::Encode(default_value);
}

template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void FillDefinition(Definition& out, Value& default_out,
                                            const V& default_value,
                                            std::string_view help,
                                            const Spec<T>& spec) {
  internal::FillDomain<T>(spec, out.domain);
  out.domain.secret = spec.secret;
  out.SetTexts(spec.env, spec.aliases, spec.deprecated, spec.group, spec.tags);
  out.mutability = spec.mutability;
  out.in_fingerprint = spec.in_fingerprint;
  out.repeatable = spec.repeatable;
  out.hidden = spec.hidden;
  internal::FillDefinition<T>(out, default_out, default_value, help, nullptr);
}

KNOBS_INTERNAL_END
