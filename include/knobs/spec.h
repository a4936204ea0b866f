// What an option allows and how it behaves, beyond its type and default.
//
//   KNOBS_OPTION(int, app_port, 80, "Port.", .min = 1, .max = 65535);

// IWYU pragma: private, include "knobs/option.h"

#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/definition.h"
#include "knobs/internal/spec_view.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN

// The type of `.min` and `.max`.
template <typename T>
struct Bound {
  Bound() = default;
  template <typename V, std::enable_if_t<kIsBoundOf<V, T>, int> = 0>
  Bound(const V& bound)  // NOLINT(google-explicit-constructor)
      : value(std::make_shared<const Value>(internal::Encode(bound))) {}

  std::shared_ptr<const Value> value;
};

// The type of `.choices`.
template <typename T, typename Item = ItemOf<T>>
using Choices =
    std::conditional_t<std::is_enum_v<Item>,
                       std::vector<std::pair<std::string, Item>>,
                       std::conditional_t<std::is_same_v<Item, std::string>,
                                          std::vector<std::string>,
                                          OnlyStringsAndEnumsHaveChoices>>;

KNOBS_INTERNAL_END
KNOBS_INTERNAL_BEGIN_PUBLIC

// Write the fields with designated initialisers, in the order that they have
// here. Bounds, choices and the check hold for every source, overrides too. A
// bound that reads other options follows them.
template <typename T>
struct Spec {
  // Inclusive, for numbers and for classes with `<=` such as absl::Duration.
  // NaN fails either. They apply to each innermost item of a list or map.
  internal::Bound<T> min{};
  internal::Bound<T> max{};

  // Allowed strings, `{"a", "b"}`, or an enum's names, `{{"a", E::kA}}`. Text
  // matches in any case, so no two may differ only in case.
  internal::Choices<T> choices{};

  // Refuses a value by returning an error. It may read options, this one too,
  // as they are before the commit, and cannot change them. To relate options,
  // use a bound or a rule. It may run on several threads at once.
  std::function<absl::Status(const T&)> check{};

  // The environment variable. If this is unset, the variable is the option's
  // name in upper case. If it is "", the option has no variable.
  std::optional<std::string> env{};

  Mutability mutability = Mutability::kScoped;

  // Makes the value part of knobs::Fingerprint().
  bool in_fingerprint = false;

  // Keeps the value out of help, dumps, explanations, errors and reflection.
  bool secret = false;

  // Old names, which work in every source. Each warns once when used.
  std::vector<std::string> aliases{};

  // A notice, printed once when any source gives the option a value.
  std::string deprecated{};

  // For a list or map: a flag that is given again in one parse adds its items.
  // Without this the last flag wins, with a warning if items are lost.
  bool repeatable = false;

  // The heading under which help and the tables list the option.
  std::string group{};

  // Free words, such as "experimental", for help, the Markdown table and List.
  std::vector<std::string> tags{};

  // Leaves the option out of --help, completion and suggestions.
  bool hidden = false;

  // Start-up fails unless some source gives the option a value, and no later
  // commit may take the last such value away. The default need not be valid.
  bool required = false;

  // For a list or map: each source edits the value beneath it. A
  // map's keys are added or replaced. A list takes `+a,-b`, and is replaced by
  // items that have no signs.
  bool merge = false;
};

KNOBS_INTERNAL_END_PUBLIC
KNOBS_INTERNAL_BEGIN

template <typename T>
void CopySpec(const Spec<T>& spec, Arguments& out) {
  out.SetPlainFields(internal::PlainViewOf(spec));
  internal::CopyLimitsIfAny<T>({spec.min, spec.max, spec.choices, spec.check},
                               out);
}

// For a KNOBS_OPTION that is given a whole Spec in place of its fields.
template <typename T, typename V = T, typename Whole,
          std::enable_if_t<std::is_base_of_v<Spec<T>, Whole>, int> = 0>
void Fill(Arguments& out, const V& default_value, Help help,
          std::initializer_list<Whole> spec) {
  internal::CopySpec<T>(*spec.begin(), out);
  internal::Fill<T>(out, default_value, help, nullptr);
}

KNOBS_INTERNAL_END
