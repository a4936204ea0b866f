// An option's default, help and spec, evaluated and with their type erased.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/base/attributes.h"
#include "knobs/internal/domain.h"
#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN

// The texts of a spec. Most options have none of these.
struct SpecTexts {
  std::optional<std::string> env;
  std::vector<std::string> aliases;
  std::string deprecated;
  std::string group;
  std::vector<std::string> tags;
};

struct Definition {
  // These are out of line, so that each file of options does not compile them.
  Definition();
  Definition(const Definition&) = delete;
  ~Definition();
  void SetHelp(std::string_view text);
  void SetTexts(const std::optional<std::string>& variable,
                const std::vector<std::string>& old_names,
                const std::string& notice, const std::string& heading,
                const std::vector<std::string>& words);

  const SpecTexts& texts() const { return *texts_; }
  static const SpecTexts& NoTexts();

  // False if every field of the spec was left at its default.
  bool HasSpec() const;

  // FillDefinition copies these from the user's arguments.
  std::string_view help;  // SetHelp makes this a view of a copy.
  Domain domain;
  Mutability mutability = Mutability::kScoped;
  bool in_fingerprint = false;
  bool repeatable = false;
  bool hidden = false;
  bool owns_help = false;

  // CompleteDefinition derives this.
  LayerPtr default_layer;

  // The values of other options that the evaluation read.
  std::vector<LayerPtr> inputs;

  // The option's last definition, which other threads may still be using. This
  // one owns it.
  const Definition* replaced = nullptr;

 private:
  const SpecTexts* texts_;  // Owned, unless it is NoTexts().
};

// All that defines a plain option: one with a literal default and no spec.
struct Literals {
  const char* help = nullptr;  // Null if the option is not plain.

  // A scalar itself, the address of a C string, or 0 for std::nullopt.
  Word default_word = 0;
};

// Where FillDefinition puts an option's arguments. The default is not validated
// yet. If the pointers are null, the arguments must be literals, and they go to
// `literals` if the default is surely valid.
struct Arguments {
  Definition* definition = nullptr;
  Value* default_value = nullptr;
  Literals literals{};
};

// Neither overload is inlined, so one copy serves all the options of a type. An
// empty spec, `{}`, picks the first, which saves the compiler from building a
// Spec.
template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void FillDefinition(Arguments& out,
                                            const V& default_value,
                                            std::string_view help,
                                            std::nullptr_t /*no_spec*/) {
  static_assert(IsRightKind<V, T>(),
                "knobs: the default is of the wrong kind for the option's "
                "type, such as a number for a bool or a float for an integer");
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  [[maybe_unused]] const char* const literal_help = help.data();
  if (out.definition != nullptr) {
    out.definition->SetHelp(help);
    *out.default_value = internal::Encode(default_value);
  } else if constexpr (std::is_arithmetic_v<T> && IsRightKind<V, T>()) {
    if (internal::IsSurelyInRange<T>(default_value)) {
      out.literals = {literal_help,
                      internal::ToWord(static_cast<T>(default_value))};
    }
  } else if constexpr (std::is_array_v<V>) {
    out.literals = {literal_help, reinterpret_cast<uintptr_t>(default_value)};
  } else if constexpr (std::is_same_v<V, std::nullopt_t>) {
    out.literals = {literal_help, 0};
  }
}

template <typename T, typename V = T>
ABSL_ATTRIBUTE_NOINLINE void FillDefinition(Arguments& out,
                                            const V& default_value,
                                            std::string_view help,
                                            const Spec<T>& spec) {
  Definition& definition = *out.definition;
  internal::FillDomain<T>(spec, definition.domain);
  definition.domain.secret = spec.secret;
  definition.SetTexts(spec.env, spec.aliases, spec.deprecated, spec.group,
                      spec.tags);
  definition.mutability = spec.mutability;
  definition.in_fingerprint = spec.in_fingerprint;
  definition.repeatable = spec.repeatable;
  definition.hidden = spec.hidden;
  internal::FillDefinition<T>(out, default_value, help, nullptr);
}

KNOBS_INTERNAL_END
