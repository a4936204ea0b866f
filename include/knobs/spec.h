// What an option allows and how it behaves, beyond its type and default.
//
//   KNOBS_OPTION(int, app_port, 80, "Port.", .min = 1, .max = 65535);

// IWYU pragma: private, include "knobs/option.h"

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/codec.h"

KNOBS_INTERNAL_BEGIN

std::shared_ptr<const Value> Share(const Value& value);

// The type of `.min` and `.max`.
template <typename T>
struct Bound {
  Bound() = default;
  template <typename V,
            std::enable_if_t<
                IsRightKind<V, ItemOf<T>>() && kIsOrdered<ItemOf<T>>, int> = 0>
  Bound(const V& bound)  // NOLINT(google-explicit-constructor)
      : value(Share(internal::Encode(bound))) {}

  explicit operator bool() const { return value != nullptr; }
  const Value& operator*() const { return *value; }
  const Value* operator->() const { return value.get(); }

  std::shared_ptr<const Value> value;
};

struct Choice {
  bool operator==(const Choice& other) const {
    return name == other.name && bits == other.bits;
  }

  std::string name;
  Word bits = 0;  // An enum's value.
};

struct OnlyStringsAndEnumsHaveChoices {};

// The type of `.choices`.
template <typename T, typename Item = ItemOf<T>>
using Choices = std::conditional_t<
    std::is_enum_v<Item>, std::vector<std::pair<std::string, Item>>,
    std::conditional_t<
        std::is_same_v<Item, std::string>, std::vector<std::string>,
        std::conditional_t<std::is_same_v<T, Value>, std::vector<Choice>,
                           OnlyStringsAndEnumsHaveChoices>>>;

KNOBS_INTERNAL_END
KNOBS_INTERNAL_BEGIN_PUBLIC

enum class Mutability : uint8_t {
  kScoped,   // May be set for the process and overridden on a thread.
  kProcess,  // May be set for the process; no overrides.
  kStartup,  // No overrides, and no different value once it has been read.
};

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

// The one record of an option's spec inside the library.
using Metadata = Spec<Value>;
Metadata* NewMetadata();

// `spec` is a Spec<T> or a FieldSpec<T>.
template <typename T, template <typename> class AnySpec, typename Out>
void EraseLimits(const AnySpec<T>& spec, Out& out) {
  out.min.value = spec.min.value;
  out.max.value = spec.max.value;
  if constexpr (std::is_enum_v<ItemOf<T>>) {
    out.choices.reserve(spec.choices.size());
    for (const auto& [name, number] : spec.choices)
      out.choices.push_back({name, internal::ToWord(number)});
  } else if constexpr (std::is_same_v<ItemOf<T>, std::string>) {
    out.choices.reserve(spec.choices.size());
    for (const std::string& name : spec.choices) out.choices.push_back({name});
  }
  if (spec.check) {
    out.check = [check = spec.check](const Value& given) {
      return check(Decode<T>(given));
    };
  }
}

// The one list of the fields that do not depend on the option's type. This
// calls `visit(name, field of a, field of b)` for each.
template <typename A, typename B, typename Visit>
void ForEachPlainField(A& a, B& b, Visit visit) {
  visit(".env", a.env, b.env);
  visit(".mutability", a.mutability, b.mutability);
  visit(".in_fingerprint", a.in_fingerprint, b.in_fingerprint);
  visit(".secret", a.secret, b.secret);
  visit(".aliases", a.aliases, b.aliases);
  visit(".deprecated", a.deprecated, b.deprecated);
  visit(".repeatable", a.repeatable, b.repeatable);
  visit(".group", a.group, b.group);
  visit(".tags", a.tags, b.tags);
  visit(".hidden", a.hidden, b.hidden);
  visit(".required", a.required, b.required);
  visit(".merge", a.merge, b.merge);
}

template <typename T, typename Out>
void Erase(const Spec<T>& spec, Out& out) {
  internal::EraseLimits(spec, out);
  internal::ForEachPlainField(
      spec, out,
      [](const char* /*name*/, const auto& from, auto& to) { to = from; });
}

KNOBS_INTERNAL_END
